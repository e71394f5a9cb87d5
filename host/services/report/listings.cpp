#include "host/services/report/listings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// The columns that no row fills would only widen a page.
Table without_empty_columns(Table table) {
  for (auto column = static_cast<std::ptrdiff_t>(table.headings.size()); column-- > 0;) {
    if (!std::ranges::all_of(table.rows, [&](const auto& cells) { return cells[column].empty(); })) continue;
    table.headings.erase(table.headings.begin() + column);
    for (std::vector<std::string>& cells : table.rows) cells.erase(cells.begin() + column);
  }
  return table;
}

// Each as "size=64". A kernel's macros, tuned ones too, and its sizes stand by their own names.
std::vector<std::string> parameters_as_words(const Result& result) {
  std::vector<std::string> words;
  for (const auto& [key, value] : result.parameters) {
    if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
      words.insert(words.end(), list->begin(), list->end());
    } else if (const std::string text = to_text(value); !text.empty() && (key != "steps" || text != "1")) {
      words.push_back(fmt::format("{}={}", key, text));
    }
  }
  if (!is_own_kernel(result)) return words;
  for (const auto& [name, value] : result.report.parameters) {
    if (!name.starts_with("local_")) words.push_back(fmt::format("{}={}", name, value));
  }
  return words;
}

// The title has the parameters that all rows share, and each row starts with the rest.
NamedTable table_of_rows(const std::string& name, const std::string& subject, const std::vector<Row>& rows,
                         const Legend& legend) {
  std::vector<std::string> shared = parameters_as_words(*rows.front().result);
  for (const Row& row : rows) {
    const std::vector<std::string> own = parameters_as_words(*row.result);
    std::erase_if(shared, [&](const std::string& word) { return std::ranges::count(own, word) == 0; });
  }
  NamedTable named{name + "-results", subject, table_of({})};
  for (const std::string& word : shared) named.title += ' ' + word;
  named.table.headings.insert(named.table.headings.begin(), "case");
  for (const Row& row : rows) {
    std::vector<std::string> own = parameters_as_words(*row.result);
    std::erase_if(own, [&](const std::string& word) { return std::ranges::count(shared, word) != 0; });
    const std::string problem = core::joined(own, " ");
    std::vector<std::string>& cells = named.table.rows.emplace_back(table_of({*row.result}).rows.front());
    cells.front() = legend.on_host(row.run->machine.host, cells.front());
    cells.insert(cells.begin(), problem);
    if (!row.ok()) named.notes.push_back(legend.on_host(row.run->machine.host, row.reason(problem)));
  }
  named.table = without_empty_columns(named.table);
  return named;
}

// Two, since one would be wider than a page.
std::vector<NamedTable> tables_of_hardware(const std::vector<Results>& runs, const Legend& legend) {
  Table devices{{"device", "name", "platform", "driver"}};
  Table machines{{"machine", "system", "polykern"}};
  const auto add_once = [](Table& table, const std::vector<std::string>& row) {
    if (std::ranges::count(table.rows, row) == 0) table.rows.push_back(row);
  };
  for (const Results& run : runs) {
    add_once(machines, {run.machine.host, run.machine.system, run.version});
    for (const DeviceRecord& device : run.machine.devices)
      add_once(devices, {legend.on_host(run.machine.host, device.id), device.name, device.platform,
                         device.driver_version});
  }
  if (devices.rows.empty()) return {};
  return {{"devices", "Devices", devices}, {"machines", "Machines", machines}};
}

}  // namespace

std::vector<NamedTable> listings_of(const std::vector<Results>& runs, const std::vector<Family>& families,
                                    const Legend& legend) {
  std::vector<NamedTable> tables = tables_of_hardware(runs, legend);
  for (const Family& family : families)
    tables.push_back(table_of_rows(family.name, family.workload, family.rows, legend));
  for (const Results& run : runs) {
    if (!run.sweep || run.results.empty()) continue;
    std::vector<Row> rows;
    for (const Result& result : run.results) rows.push_back({&run, &result});
    const std::string title = run.results.front().workload + " sweep";
    tables.push_back(table_of_rows(as_file_name(title), title, rows, legend));
  }
  return tables;
}

}  // namespace polykern::services
