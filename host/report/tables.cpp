#include <fmt/core.h>

#include "host/bench/table.hpp"
#include "host/report/formats.hpp"
#include "host/report/groups.hpp"
#include "runtime/core/text.hpp"

namespace polykern::report {
namespace {

std::string csv_text(std::string_view text) {
  const std::string_view visible = core::trimmed(text);
  std::string cell = !visible.empty() && core::contains("=+-@", visible.substr(0, 1)) ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_number(std::optional<double> number) { return number ? fmt::format("{:.6g}", *number) : ""; }

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (core::contains("\\`*_[]<>|&#~!", {&letter, 1})) escaped += '\\';
    escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
  }
  return escaped;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) line += ' ' + markdown_text(cell) + " |";
  return line + '\n';
}

}  // namespace

std::string to_csv(const std::vector<Document>& documents) {
  std::string csv =
      "host,workload,parameters,device,device_name,implementation,variant,status,verification,rate_unit,"
      "kernel_seconds,kernel_low,kernel_high,total_seconds,build_seconds,rate,speedup,share_of_limit\r\n";
  for (const Document& document : documents) {
    for (const bench::Result& result : document.results) {
      std::vector<std::string> cells{
          document.host(),
          result.workload,
          std::string(core::trimmed(bench::describe_problem("", result.parameters))),
          result.device,
          result.device_name,
          result.implementation,
          result.report.variant,
          std::string(name_of(result.status)),
          result.verification,
          result.work.unit + "/s"};
      for (std::string& cell : cells) cell = csv_text(cell);
      const auto [low, high] = result.kernel.interval();
      for (const std::optional<double> number : std::initializer_list<std::optional<double>>{
               result.kernel.median(), low, high, result.total.median(), result.report.build_seconds,
               result.rate(), result.speedup, result.share_of_limit}) {
        cells.push_back(result.status == bench::Status::ok ? csv_number(number) : "");
      }
      csv += core::joined(cells, ",") + "\r\n";
    }
  }
  return csv;
}

std::string to_markdown(const std::vector<Document>& documents) {
  std::string text;
  for (const Document& document : with_arms_as_variants(documents)) {
    text += fmt::format(
        "# {}\n\n",
        markdown_text(document.study.empty() ? document.host() : document.study + " on " + document.host()));
    for (const io::Value& device : document.machine["devices"].list()) {
      text += fmt::format("- {}: {}\n", markdown_text(device["id"].text()),
                          markdown_text(device.find("name") != nullptr ? io::to_text(device["name"]) : ""));
    }
    for (const std::string& finding : document.findings) text += '\n' + markdown_text(finding) + '\n';
    const std::vector<Document> alone{document};
    for (const Group& group : group_by_problem(alone)) {
      std::vector<bench::Result> results;
      for (const Row& row : group.rows) results.push_back(*row.result);
      const bench::Table table = bench::table_of(results);
      std::vector<std::string> headings = table.headings;
      for (std::string& heading : headings) std::erase(heading, '>');
      text += fmt::format("\n## {}\n\n{}|", markdown_text(group.title), markdown_row(headings));
      for (const std::string& heading : table.headings) text += heading.starts_with('>') ? "---:|" : "---|";
      text += '\n';
      for (const std::vector<std::string>& row : table.rows) text += markdown_row(row);
    }
    text += '\n';
  }
  return text;
}

}  // namespace polykern::report
