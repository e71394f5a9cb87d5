#include "host/services/report/listings.hpp"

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

// Each row starts with the parameters that are not in the title.
NamedTable table_of_rows(const std::string& name, const std::string& title, const std::vector<Row>& rows,
                         const Fields& in_title, const Legend& legend) {
  NamedTable named{name + "-results", title, table_of({})};
  named.table.headings.insert(named.table.headings.begin(), "case");
  for (const Row& row : rows) {
    Fields parameters = row.result->parameters;
    std::erase_if(parameters, [&](const Field& field) {
      const std::string text = to_text(field.value);
      return std::ranges::count(in_title, field.key, &Field::key) != 0 || text.empty() || text == "[]" ||
             (field.key == "steps" && text == "1");
    });
    const std::string problem(core::trimmed(describe_case("", parameters)));
    std::vector<std::string>& cells = named.table.rows.emplace_back(table_of({*row.result}).rows.front());
    cells.front() = legend.on_host(row.run->machine.host, cells.front());
    cells.insert(cells.begin(), problem);
    if (!row.ok()) named.notes.push_back(legend.on_host(row.run->machine.host, row.reason(problem)));
  }
  named.table = without_empty_columns(named.table);
  return named;
}

NamedTable table_of_devices(const std::vector<Results>& runs) {
  Table table{{"machine", "device", "name", "platform", "driver", "system", "polykern"}};
  for (const Results& run : runs) {
    for (const DeviceRecord& device : run.machine.devices) {
      std::vector<std::string> row{run.machine.host,      device.id,          device.name, device.platform,
                                   device.driver_version, run.machine.system, run.version};
      if (std::ranges::count(table.rows, row) == 0) table.rows.push_back(std::move(row));
    }
  }
  return {"devices", "Devices", table};
}

}  // namespace

std::vector<NamedTable> listings_of(const std::vector<Results>& runs, const std::vector<Family>& families,
                                    const Legend& legend) {
  std::vector<NamedTable> tables;
  if (NamedTable devices = table_of_devices(runs); !devices.table.rows.empty())
    tables.push_back(std::move(devices));
  for (const Family& family : families)
    tables.push_back(table_of_rows(family.name, describe_case(family.workload, family.parameters),
                                   family.rows, family.parameters, legend));
  for (const Results& run : runs) {
    if (!run.sweep || run.results.empty()) continue;
    std::vector<Row> rows;
    for (const Result& result : run.results) rows.push_back({&run, &result});
    const std::string title = run.results.front().workload + " sweep";
    tables.push_back(table_of_rows(as_file_name(title), title, rows, {}, legend));
  }
  return tables;
}

}  // namespace polykern::services
