#include "host/services/report/sizes.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// Those that are plain numbers, and that its range names.
std::map<std::string, double> lets_in_range(const Result& result) {
  std::string range = *find_field<std::string>(result.parameters, "global");
  std::ranges::replace_if(
      range, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  const std::vector<std::string> names = core::words(range);

  std::map<std::string, double> lets;
  const auto* assignments = find_field<std::vector<std::string>>(result.parameters, "let");
  for (const std::string& assignment : assignments == nullptr ? std::vector<std::string>() : *assignments) {
    const std::vector<std::string> sides = core::split(assignment, '=');
    const char* const end = sides.back().data() + sides.back().size();
    std::uint64_t value = 0;
    if (std::from_chars(sides.back().data(), end, value).ptr == end && value != 0 &&
        std::ranges::count(names, sides.front()) != 0)
      lets[sides.front()] = static_cast<double>(value);
  }
  return lets;
}

// Tuning may give each device its own range for one problem, so the first device's stands for all.
double work_items_of(const Row& row) {
  const std::string problem = case_key(row.result->workload, row.result->parameters);
  const auto first = std::ranges::find_if(row.run->results, [&](const Result& other) {
    return other.ok() && case_key(other.workload, other.parameters) == problem;
  });
  return std::round((first == row.run->results.end() ? *row.result : *first).work.amount /
                    static_cast<double>(steps_of(*row.result)));
}

}  // namespace

bool is_own_kernel(const Result& result) {
  return find_field<std::string>(result.parameters, "global") != nullptr;
}

std::uint64_t steps_of(const Result& result) {
  const auto* steps = find_field<std::int64_t>(result.parameters, "steps");
  return steps != nullptr && *steps > 0 ? static_cast<std::uint64_t>(*steps) : 1;
}

std::string size_name_of(const std::vector<Row>& rows) {
  std::map<std::string, std::multiset<double>> values;
  for (const Row& row : rows) {
    for (const auto& [name, value] : lets_in_range(*row.result)) values[name].insert(value);
  }
  std::erase_if(values, [&](const auto& let) { return let.second.size() != rows.size(); });
  if (values.size() > 1)
    std::erase_if(values, [](const auto& let) { return *let.second.begin() == *let.second.rbegin(); });
  return values.size() == 1 ? values.begin()->first : std::string(kWorkItems);
}

double size_of(const Row& row, std::string_view size_name) {
  if (is_own_kernel(*row.result))
    return size_name == kWorkItems ? work_items_of(row)
                                   : lets_in_range(*row.result).at(std::string(size_name));
  const auto* whole = find_field<std::int64_t>(row.result->parameters, "size");
  return whole == nullptr ? 0 : static_cast<double>(*whole);
}

}  // namespace polykern::services
