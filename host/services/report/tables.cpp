#include <fmt/core.h>

#include <polykern/text.hpp>

#include "host/services/report/formats.hpp"
#include "host/services/report/summary.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// The name and the cell of each column.
std::vector<std::pair<std::string, std::string>> csv_row(const std::string& host, const Result& result,
                                                         bool with_calls) {
  const bool ok = result.ok();
  const auto figure = [ok](std::optional<double> number) {
    return ok && number ? fmt::format("{:.6g}", *number) : "";
  };
  std::vector<std::pair<std::string, std::string>> row{
      {"host", csv_text(host)},
      {"workload", csv_text(result.workload)},
      {"parameters", csv_text(core::trimmed(describe_case("", result.parameters)))},
      {"device", csv_text(result.device)},
      {"device_name", csv_text(result.device_name)},
      {"implementation", csv_text(result.implementation)},
      {"variant", csv_text(result.report.variant)},
      {"status", csv_text(name_of(result.status))},
      {"verification", csv_text(result.verification)},
      {"kernel_seconds", figure(result.kernel.median())},
      {"kernel_low_seconds", figure(result.kernel.interval().low)},
      {"kernel_high_seconds", figure(result.kernel.interval().high)},
      {"total_seconds", result.total.seconds.empty() ? "" : figure(result.total.median())},
      {"build_seconds", figure(result.report.build_seconds)},
      {"rate", figure(result.rate())},
      {"rate_unit", ok ? csv_text(result.work.unit + "/s") : ""},
      {"speedup", figure(result.speedup)},
      {"share_of_limit", figure(result.share_of_limit)}};
  if (with_calls)
    row.emplace_back("call_seconds", result.call.seconds.empty() ? "" : figure(result.call.median()));
  return row;
}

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

std::string markdown_table(const Table& table) {
  std::vector<std::string> headings = table.headings;
  for (std::string& heading : headings) std::erase(heading, '>');
  std::string text = markdown_row(headings) + '|';
  for (const std::string& heading : table.headings) text += heading.starts_with('>') ? "---:|" : "---|";
  text += '\n';
  for (const std::vector<std::string>& row : table.rows) text += markdown_row(row);
  return text;
}

}  // namespace

std::string csv_text(std::string_view text) {
  const std::string_view visible = core::trimmed(text);
  std::string cell = !visible.empty() && core::contains("=+-@", visible.substr(0, 1)) ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string to_markdown(const Document& document) {
  std::string text = fmt::format("# {}\n", markdown_text(document.title));
  for (const std::string& paragraph : document.paragraphs) text += '\n' + markdown_text(paragraph) + '\n';
  for (const Table& table : document.tables) text += '\n' + markdown_table(table);
  return text;
}

std::string to_csv(const std::vector<Results>& runs) {
  // Results from before there were call times convert to the file that they always did.
  const bool with_calls = std::ranges::any_of(runs, [](const Results& run) {
    return std::ranges::any_of(run.results,
                               [](const Result& result) { return !result.call.seconds.empty(); });
  });
  std::vector<std::string> names;
  for (const auto& [name, cell] : csv_row("", {}, with_calls)) names.push_back(name);
  std::string csv = core::joined(names, ",") + "\r\n";
  for (const Results& run : runs) {
    for (const Result& result : run.results) {
      std::vector<std::string> cells;
      for (const auto& [name, cell] : csv_row(run.machine.host, result, with_calls)) cells.push_back(cell);
      csv += core::joined(cells, ",") + "\r\n";
    }
  }
  return csv;
}

std::string to_markdown(const std::vector<Results>& runs) {
  std::string text;
  for (const std::string& finding : summarize(runs).findings) text += "- " + markdown_text(finding) + '\n';
  if (!text.empty()) text = "# Findings\n\n" + text + '\n';
  for (const Results& run : with_arms_as_variants(runs)) {
    text += fmt::format("# {}\n\n", markdown_text(run.study.empty() ? run.machine.host
                                                                    : run.study + " on " + run.machine.host));
    for (const DeviceRecord& device : run.machine.devices)
      text += fmt::format("- {}: {}\n", markdown_text(device.id), markdown_text(device.name));
    for (const std::string& finding : run.findings) text += '\n' + markdown_text(finding) + '\n';
    if (run.sweep) {
      text += "\n## Sweep\n\n";
      for (const std::string& line : core::split(to_text(*run.sweep), '\n'))
        text += line.empty() ? "\n" : "    " + line + '\n';
    }
    const std::vector<Results> alone{run};
    for (const Group& group : group_by_case(alone)) {
      std::vector<Result> results;
      for (const Row& row : group.rows) results.push_back(*row.result);
      text += fmt::format("\n## {}\n\n{}", markdown_text(group.title), markdown_table(table_of(results)));
      for (const Row& row : group.rows) {
        if (!row.ok()) text += '\n' + markdown_text(row.reason()) + '\n';
      }
    }
    text += '\n';
  }
  return text;
}

}  // namespace polykern::services
