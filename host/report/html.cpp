#include <fmt/core.h>

#include <algorithm>

#include "host/bench/table.hpp"
#include "host/report/charts.hpp"
#include "host/report/curves.hpp"
#include "host/report/formats.hpp"
#include "runtime/core/embedded.hpp"

namespace polykern::report {

/// page.css.
std::span<const core::EmbeddedFile> page_files();

namespace {

using bench::describe_seconds;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (at + i < bytes.size() ? static_cast<unsigned char>(bytes[at + i]) : 0);
    for (std::size_t i = 0; i < 4; ++i)
      text += at + i <= bytes.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string field(const io::Value& record, std::string_view key) {
  return record.find(key) == nullptr ? "" : io::to_text(record[key]);
}

std::string section(std::string_view title, std::string_view about, const std::string& figures) {
  return figures.empty()
             ? ""
             : fmt::format("<h2>{}</h2><p>{}</p><div class=cards>\n{}</div>\n", title, about, figures);
}

std::string html_table(const bench::Table& table) {
  std::string html = "<div class=scroll><table><tr>";
  for (const std::string& heading : table.headings)
    html += "<th>" + escaped(heading.substr(heading.starts_with('>') ? 1 : 0));
  for (const std::vector<std::string>& row : table.rows) {
    html += "\n<tr>";
    for (const std::string& cell : row) html += "<td>" + escaped(cell);
  }
  return html + "</table></div>\n";
}

class Page {
 public:
  explicit Page(const std::vector<Document>& documents)
      : documents_(documents), groups_(group_by_problem(documents)) {}

  std::string findings() const {
    std::string html;
    for (const Document& document : documents_) {
      if (!document.study.empty())
        html += fmt::format("<h2>The study &#8220;{}&#8221; on {}</h2>", escaped(document.study),
                            escaped(document.host()));
      for (const std::string& finding : document.findings) html += "<div>" + escaped(finding) + "</div>\n";
    }
    return html;
  }

  std::string speeds() const {
    std::string figures;
    for (const Group& group : groups_) {
      const Row* quickest = nullptr;
      for (const Row& row : group.rows) {
        if (row.ok() && (quickest == nullptr || row.seconds() < quickest->seconds())) quickest = &row;
      }
      std::vector<Bar> bars;
      bool crosses_machines = false;
      for (const Row& row : group.rows) {
        if (!row.ok()) {
          bars.push_back({label_of(row), std::string(name_of(row.result->status)), "", 0});
          continue;
        }
        std::string value = bench::describe_rate(row.result->rate(), row.result->work.unit);
        if (row.result->speedup) value += fmt::format(" · {:.1f}× serial", *row.result->speedup);
        if (!same_machine(row, *quickest))
          value += fmt::format(" · {:.3g}× slower†", row.seconds() / quickest->seconds());
        crosses_machines = crosses_machines || !same_machine(row, *quickest);
        bars.push_back({label_of(row), value, kind_of(row), 1 / row.seconds()});
      }
      figures += bar_chart(group.title, bars,
                           crosses_machines ? "† A ratio across machines, against the quickest here." : "");
    }
    return section(
        "Speed",
        "By kernel time, with the data on the device. Longer is faster. Only verified results have a bar.",
        figures);
  }

  std::string opencl_against_cuda() const {
    std::map<std::string, std::vector<Bar>> cards;
    for (const Group& group : groups_) {
      for (const Row& opencl : group.rows) {
        for (const Row& cuda : group.rows) {
          if (!is_ours(opencl, "opencl") || !is_ours(cuda, "cuda") || opencl.document != cuda.document ||
              opencl.result->device_name != cuda.result->device_name ||
              opencl.result->report.variant != cuda.result->report.variant)
            continue;
          const double ratio = cuda.seconds() / opencl.seconds();
          cards[prefix_of(opencl) + opencl.result->device_name].push_back(
              {group.title, fmt::format("{:.0f}%", 100 * ratio), "opencl", ratio, std::max(0.0, 1 - ratio)});
        }
      }
    }
    std::string figures;
    for (const auto& [card, bars] : cards) figures += bar_chart(card, bars);
    return section("OpenCL against CUDA", "OpenCL's speed as a share of CUDA's, on the same card.", figures);
  }

  std::string transfers() const {
    std::string figures;
    for (const Group& group : groups_) {
      std::vector<Bar> bars;
      for (const Row& row : group.rows) {
        if (!is_ours(row, "opencl") && !is_ours(row, "cuda")) continue;
        const double moving = std::max(0.0, row.result->total.median() - row.seconds());
        bars.push_back({label_of(row), describe_seconds(row.seconds()) + " + " + describe_seconds(moving),
                        kind_of(row), row.seconds(), moving});
      }
      figures += bar_chart(group.title, bars);
    }
    return section("Kernel against transfer time",
                   "From host memory to host memory: the kernel, then, faint, transfers and all else.",
                   figures);
  }

  std::string curves() const {
    std::string figures;
    for (const Group& group : group_by_problem(documents_, "size")) {
      const std::vector<Curve> curves = curves_of(group);
      Plot plot{group.title, "size", "total seconds"};
      for (const Curve& curve : curves) {
        Plot::Series& series = plot.series.emplace_back(Plot::Series{label_of(curve.row)});
        for (const auto& [size, times] : curve.times)
          series.points.push_back(
              {size, times.median(), fmt::format("{}: {}", size, describe_seconds(times.median()))});
      }
      if (const Contest contest = contest_in(curves); contest.from_size != 0) {
        if (contest.crosses) plot.marked_x = contest.from_size;
        plot.footnote = fmt::format(
            "{} beats {} from size {}{}{}.", label_of(contest.challenger->row), label_of(contest.holder->row),
            contest.from_size, contest.crosses ? "" : ", and is not clearly behind at any size tried",
            same_machine(contest.challenger->row, contest.holder->row) ? "" : ", across machines");
      }
      figures += log_plot(std::move(plot));
    }
    return section(
        "Over size",
        "Total time, transfers included. A dashed line marks where two curves cross beyond the noise.",
        figures);
  }

  std::string rooflines() const {
    std::string figures;
    for (const Document& document : documents_) {
      for (const io::Value& device : document.machine["devices"].list()) {
        if (device["id"].text() != "serial") figures += roofline(document, device);
      }
    }
    return section(
        "Rooflines",
        "Arithmetic rate against operations for each byte moved. Tensor cores lie above the f32 roof.",
        figures);
  }

  std::string devices() const {
    bench::Table table{{"machine", "device", "name", "platform", "driver", "system", "polykern"}};
    for (const Document& document : documents_) {
      for (const io::Value& device : document.machine["devices"].list()) {
        std::vector<std::string> row{document.host(),
                                     device["id"].text(),
                                     field(device, "name"),
                                     field(device, "platform"),
                                     field(device, "driver_version"),
                                     field(document.machine, "system"),
                                     document.version};
        if (std::ranges::count(table.rows, row) == 0) table.rows.push_back(std::move(row));
      }
    }
    return "<h2>Devices</h2>" + html_table(table);
  }

  std::string all_results() const {
    bench::Table table = bench::table_of({});
    table.headings.insert(table.headings.begin(), {"machine", "problem"});
    std::string excuses;
    for (const Group& group : groups_) {
      for (const Row& row : group.rows) {
        std::vector<std::string>& cells =
            table.rows.emplace_back(bench::table_of({*row.result}).rows.front());
        cells.insert(cells.begin(), {row.document->host(), group.title});
        if (!row.ok())
          excuses +=
              "<p class=note>" + escaped(prefix_of(row) + group.title + " on " + row.excuse()) + "</p>\n";
      }
    }
    return "<h2>All results</h2>" + html_table(table) + excuses;
  }

 private:
  static bool same_machine(const Row& first, const Row& second) {
    return first.document->host() == second.document->host();
  }

  static bool is_ours(const Row& row, std::string_view backend) {
    return row.ok() && row.result->implementation == "polykern" && row.result->device.starts_with(backend);
  }

  static std::string kind_of(const Row& row) {
    return row.result->implementation != "polykern"
               ? "peer"
               : row.result->device.substr(0, row.result->device.find(':'));
  }

  std::string prefix_of(const Row& row) const {
    const bool several = std::ranges::any_of(
        documents_, [&](const Document& other) { return other.host() != row.document->host(); });
    return several ? row.document->host() + ": " : "";
  }

  std::string label_of(const Row& row) const { return prefix_of(row) + row.label(); }

  static std::string roofline(const Document& document, const io::Value& device) {
    Plot plot{fmt::format("{}: {} ({})", document.host(), device["id"].text(), field(device, "name")),
              "operations a byte", "operations a second"};
    double least = 0.05;
    double most = 100;
    for (const bench::Result& result : document.results) {
      if (result.status != bench::Status::ok || result.device != device["id"].text() ||
          result.implementation != "polykern" || result.work.bytes <= 0)
        continue;
      if (std::ranges::count(plot.series, result.workload, &Plot::Series::label) == 0)
        plot.series.push_back({result.workload, {}, false});
      const double intensity = result.work.operations / result.work.bytes;
      std::ranges::find(plot.series, result.workload, &Plot::Series::label)
          ->points.push_back({intensity, result.work.operations / result.kernel.median(),
                              bench::describe_problem(result.workload, result.parameters)});
      if (intensity > 0) least = std::min(least, intensity);
      most = std::max(most, intensity);
    }
    const bool has_points = std::ranges::any_of(
        plot.series, [](const Plot::Series& series) { return series.points.front().x > 0; });
    if (!has_points) return {};
    if (const io::Value* peak = device.find("peak")) {
      const double bandwidth = (*peak)["bytes_per_second"].number();
      const double rate = (*peak)["f32_per_second"].number();
      plot.series.insert(
          plot.series.begin(),
          {"measured limit, f32",
           {{least, least * bandwidth}, {rate / bandwidth, rate}, {std::max(most, rate / bandwidth), rate}},
           true,
           false});
    } else {
      plot.footnote = "Run polykern peak before measuring, to get the roof.";
    }
    return log_plot(std::move(plot));
  }

  const std::vector<Document>& documents_;
  std::vector<Group> groups_;
};

}  // namespace

std::string to_html(const std::vector<Document>& documents, const Gallery& gallery) {
  const std::vector<Document> arranged = with_arms_as_variants(documents);
  const Page page(arranged);
  std::string pictures;
  for (const Picture& picture : gallery.pictures) {
    pictures += fmt::format(
        "<figure><figcaption>{0}</figcaption><img alt='{0}' src='data:image/png;base64,{1}'></figure>\n",
        escaped(picture.caption), base64(picture.png));
  }
  return fmt::format(
             "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
             "content='width=device-width,initial-scale=1'>\n"
             "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
             "'unsafe-inline'; img-src data:\">\n"
             "<title>polykern results</title>\n<style>\n{}</style>\n<h1>polykern results</h1>\n",
             page_files().front().text) +
         page.findings() + page.devices() + page.speeds() + page.opencl_against_cuda() + page.transfers() +
         page.curves() + page.rooflines() +
         section(escaped(gallery.title), escaped(gallery.about), pictures) + page.all_results() + "</html>\n";
}

}  // namespace polykern::report
