#include <fmt/core.h>

#include <algorithm>
#include <polykern/text.hpp>
#include <sstream>

#include "host/services/plot/lettering.hpp"
#include "host/services/report/figures.hpp"
#include "host/services/report/formats.hpp"
#include "runtime/core/embedded.hpp"

namespace polykern::services {

/// page.css.
std::span<const core::EmbeddedFile> page_files();

namespace {

using plot::escaped;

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

std::string links_to(const std::vector<FigureFile>& files) {
  std::string html = "<p class=save>";
  for (const FigureFile& file : files) {
    html += fmt::format("<a download='{0}' title='{0}' href='data:{1};base64,{2}'>{3}</a> ",
                        escaped(file.name), file.media_type, base64(file.bytes), file.label);
  }
  return html + "</p>";
}

std::string html_paragraphs(const std::vector<std::string>& texts, std::string_view tag) {
  std::string html;
  for (const std::string& text : texts) html += fmt::format("<{}>{}\n", tag, escaped(text));
  return html;
}

std::string html_figure(const Chart& chart, bool with_findings) {
  return fmt::format("<figure id='{}'><figcaption>{}</figcaption>\n{}{}{}</figure>\n", escaped(chart.name),
                     escaped(chart.title), to_inline_svg(chart.scene, chart.title),
                     with_findings ? html_paragraphs(chart.findings, "p class=note") : "",
                     links_to(files_of(chart)));
}

// Their findings stand above them.
std::string leading_figures(const Charts& charts) {
  std::string html = "<div class='cards leading'>\n";
  for (const Chart& chart : charts) html += html_figure(chart, false);
  return html + "</div>\n";
}

std::string section(std::string_view title, std::string_view about, const std::string& figures) {
  return figures.empty() ? ""
                         : fmt::format("<h2>{}</h2><p>{}</p><div class=cards>\n{}</div>\n", escaped(title),
                                       escaped(about), figures);
}

std::string html_table(const NamedTable& named) {
  const auto& [headings, rows] = named.table;
  const auto cell = [&](std::string_view tag, std::size_t column, std::string_view text) {
    return fmt::format("<{}{}>{}", tag, named.table.headings[column].starts_with('>') ? " class=n" : "",
                       escaped(text));
  };
  std::string html = "<div class=scroll><table><tr>";
  for (std::size_t column = 0; column < headings.size(); ++column)
    html += cell("th", column, headings[column].substr(headings[column].starts_with('>') ? 1 : 0));
  for (const std::vector<std::string>& row : rows) {
    html += "\n<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) html += cell("td", column, row[column]);
  }
  return html + "</table></div>\n" + html_paragraphs(named.notes, "p class=note") +
         links_to({file_of(named)});
}

std::string page_head(std::string_view title) {
  return fmt::format(
      "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
      "content='width=device-width,initial-scale=1'>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
      "'unsafe-inline'; img-src data:\">\n"
      "<title>{0}</title>\n<style>\n{1}{2}</style>\n<h1>{0}</h1>\n",
      escaped(title), page_files().front().text, plot::dark_style());
}

std::string html_findings(const std::vector<Results>& runs, const Summary& summary) {
  const auto list = [](const std::string& title, const std::vector<std::string>& findings) {
    return findings.empty()
               ? ""
               : fmt::format("<h2>{}</h2><ul>\n{}</ul>\n", escaped(title), html_paragraphs(findings, "li"));
  };
  std::string html;
  for (const Results& run : runs)
    html += list(fmt::format("The study “{}” on {}", run.study, run.machine.host), run.findings);
  return html + list("Findings", summary.findings);
}

std::string html_sweeps(const std::vector<Results>& runs) {
  std::string html;
  for (const Results& run : runs) {
    if (!run.sweep) continue;
    html += fmt::format("<h2>A sweep on {}</h2><pre class=scroll>", escaped(run.machine.host));
    std::istringstream lines(to_text(*run.sweep));
    for (std::string line; std::getline(lines, line);) html += escaped(line) + '\n';
    html += "</pre>\n";
  }
  return html;
}

std::string other_figures(const Charts& charts) {
  const auto figures = [&](std::initializer_list<Topic> topics) {
    std::string html;
    for (const Chart& chart : charts) {
      if (std::ranges::count(topics, chart.topic) != 0) html += html_figure(chart, true);
    }
    return html;
  };
  return section("Speed",
                 "Kernel time is with the data on the device, and total time from host memory to host "
                 "memory. An upright dashed line marks where two curves cross beyond the noise.",
                 figures({Topic::sweep, Topic::overview, Topic::backends, Topic::time, Topic::speedup,
                          Topic::total, Topic::rate})) +
         section("Scaling", "Speed-up over the fewest threads or devices.",
                 figures({Topic::threads, Topic::devices})) +
         section("Transfers", "What it costs to start and end in host memory.", figures({Topic::transfers})) +
         section(
             "Rooflines",
             "Arithmetic rate against operations for each byte moved. Tensor cores lie above the f32 roof.",
             figures({Topic::roofline}));
}

std::string html_gallery(const Gallery& gallery) {
  std::string pictures;
  for (const Picture& picture : gallery.pictures) {
    pictures += fmt::format(
        "<figure><figcaption>{0}</figcaption><img alt='{0}' src='data:image/png;base64,{1}'></figure>\n",
        escaped(picture.caption), base64(picture.png));
  }
  return section(gallery.title, gallery.about, pictures);
}

}  // namespace

std::string to_html(const Document& document) {
  std::string html = page_head(document.title) + html_paragraphs(document.paragraphs, "p") +
                     leading_figures(document.charts);
  for (const Table& table : document.tables)
    html += html_table({as_file_name(table.headings.front()), document.title, table});
  return html + "</html>\n";
}

std::string to_html(const std::vector<Results>& runs, const Gallery& gallery) {
  const Summary summary = summarize(runs);
  std::string html =
      page_head("polykern results") + html_findings(runs, summary) + leading_figures(summary.leading) +
      "<p class=note>Each point is a median, and its error bar is the median's 95% "
      "interval.\n" +
      html_sweeps(runs) + other_figures(summary.others) + html_gallery(gallery) + "<h2>All results</h2>\n";
  for (const NamedTable& table : summary.tables)
    html += "<h3>" + escaped(table.title) + "</h3>" + html_table(table);
  return html + "</html>\n";
}

}  // namespace polykern::services
