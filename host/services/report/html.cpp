#include <fmt/core.h>

#include <algorithm>
#include <polykern/text.hpp>

#include "host/services/report/charts.hpp"
#include "host/services/report/curves.hpp"
#include "host/services/report/formats.hpp"
#include "runtime/core/embedded.hpp"

namespace polykern::services {

/// page.css.
std::span<const core::EmbeddedFile> page_files();

namespace {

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

std::string section(std::string_view title, std::string_view about, const std::string& figures) {
  return figures.empty()
             ? ""
             : fmt::format("<h2>{}</h2><p>{}</p><div class=cards>\n{}</div>\n", title, about, figures);
}

std::string html_table(const Table& table) {
  std::string html = "<div class=scroll><table><tr>";
  for (const std::string& heading : table.headings)
    html += "<th>" + escaped(heading.substr(heading.starts_with('>') ? 1 : 0));
  for (const std::vector<std::string>& row : table.rows) {
    html += "\n<tr>";
    for (const std::string& cell : row) html += "<td>" + escaped(cell);
  }
  return html + "</table></div>\n";
}

std::string page_head(std::string_view title) {
  return fmt::format(
      "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
      "content='width=device-width,initial-scale=1'>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
      "'unsafe-inline'; img-src data:\">\n"
      "<title>{0}</title>\n<style>\n{1}</style>\n<h1>{0}</h1>\n",
      escaped(title), page_files().front().text);
}

class Page {
 public:
  explicit Page(const std::vector<Results>& runs) : runs_(runs), groups_(group_by_case(runs)) {}

  std::string findings() const {
    std::string html;
    for (const Results& run : runs_) {
      if (!run.study.empty())
        html += fmt::format("<h2>The study &#8220;{}&#8221; on {}</h2>", escaped(run.study),
                            escaped(run.machine.host));
      for (const std::string& finding : run.findings) html += "<div>" + escaped(finding) + "</div>\n";
      if (run.sweep) {
        html += fmt::format("<h2>A sweep on {}</h2><pre class=scroll>{}</pre>\n", escaped(run.machine.host),
                            escaped(to_text(*run.sweep)));
      }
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
        std::string value = describe_rate(row.result->rate(), row.result->work.unit);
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
          if (!is_ours(opencl, "opencl") || !is_ours(cuda, "cuda") || opencl.run != cuda.run ||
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
        if (row.result->total.seconds.empty()) continue;  // a sweep times no transfers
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
    for (const Group& group : group_by_case(runs_, "size")) {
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
    for (const Results& run : runs_) {
      for (const DeviceRecord& device : run.machine.devices) {
        if (device.id != "serial") figures += roofline(run, device);
      }
    }
    return section(
        "Rooflines",
        "Arithmetic rate against operations for each byte moved. Tensor cores lie above the f32 roof.",
        figures);
  }

  std::string devices() const {
    Table table{{"machine", "device", "name", "platform", "driver", "system", "polykern"}};
    for (const Results& run : runs_) {
      for (const DeviceRecord& device : run.machine.devices) {
        std::vector<std::string> row{run.machine.host,      device.id,          device.name, device.platform,
                                     device.driver_version, run.machine.system, run.version};
        if (std::ranges::count(table.rows, row) == 0) table.rows.push_back(std::move(row));
      }
    }
    return "<h2>Devices</h2>" + html_table(table);
  }

  std::string all_results() const {
    Table table = table_of({});
    table.headings.insert(table.headings.begin(), {"machine", "problem"});
    std::string reasons;
    for (const Group& group : groups_) {
      for (const Row& row : group.rows) {
        std::vector<std::string>& cells = table.rows.emplace_back(table_of({*row.result}).rows.front());
        cells.insert(cells.begin(), {row.run->machine.host, group.title});
        if (!row.ok())
          reasons +=
              "<p class=note>" + escaped(prefix_of(row) + group.title + " on " + row.reason()) + "</p>\n";
      }
    }
    return "<h2>All results</h2>" + html_table(table) + reasons;
  }

 private:
  static bool same_machine(const Row& first, const Row& second) {
    return first.run->machine.host == second.run->machine.host;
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
        runs_, [&](const Results& other) { return other.machine.host != row.run->machine.host; });
    return several ? row.run->machine.host + ": " : "";
  }

  std::string label_of(const Row& row) const { return prefix_of(row) + row.label(); }

  static std::string roofline(const Results& run, const DeviceRecord& device) {
    Plot plot{fmt::format("{}: {} ({})", run.machine.host, device.id, device.name), "operations a byte",
              "operations a second"};
    double least = 0.05;
    double most = 100;
    for (const Result& result : run.results) {
      if (!result.ok() || result.device != device.id || result.implementation != "polykern" ||
          result.work.bytes <= 0)
        continue;
      if (std::ranges::count(plot.series, result.workload, &Plot::Series::label) == 0)
        plot.series.push_back({result.workload, {}, false});
      const double intensity = result.work.operations / result.work.bytes;
      std::ranges::find(plot.series, result.workload, &Plot::Series::label)
          ->points.push_back({intensity, result.work.operations / result.kernel.median(),
                              describe_case(result.workload, result.parameters)});
      if (intensity > 0) least = std::min(least, intensity);
      most = std::max(most, intensity);
    }
    const bool has_points = std::ranges::any_of(
        plot.series, [](const Plot::Series& series) { return series.points.front().x > 0; });
    if (!has_points) return {};
    if (device.peak) {
      const double bandwidth = device.peak->bytes_per_second;
      const double rate = device.peak->f32_per_second;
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

  const std::vector<Results>& runs_;
  std::vector<Group> groups_;
};

}  // namespace

std::string to_html(const Document& document) {
  std::string html = page_head(document.title);
  for (const std::string& paragraph : document.paragraphs) html += "<p>" + escaped(paragraph) + "</p>\n";
  for (const Table& table : document.tables) html += html_table(table);
  return html + "</html>\n";
}

std::string to_html(const std::vector<Results>& runs, const Gallery& gallery) {
  const std::vector<Results> arranged = with_arms_as_variants(runs);
  const Page page(arranged);
  std::string pictures;
  for (const Picture& picture : gallery.pictures) {
    pictures += fmt::format(
        "<figure><figcaption>{0}</figcaption><img alt='{0}' src='data:image/png;base64,{1}'></figure>\n",
        escaped(picture.caption), base64(picture.png));
  }
  return page_head("polykern results") + page.findings() + page.devices() + page.speeds() +
         page.opencl_against_cuda() + page.transfers() + page.curves() + page.rooflines() +
         section(escaped(gallery.title), escaped(gallery.about), pictures) + page.all_results() + "</html>\n";
}

}  // namespace polykern::services
