#include "host/services/report/groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <polykern/text.hpp>

#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

bool is_other_hardware(const Machine& first, const Machine& second) {
  const auto differ = [](const std::string& one, const std::string& other) {
    return !one.empty() && !other.empty() && one != other;
  };
  for (const DeviceRecord& one : first.devices) {
    for (const DeviceRecord& other : second.devices) {
      if (one.id == other.id && differ(one.name, other.name)) return true;
    }
  }
  return differ(first.processor, second.processor);
}

}  // namespace

std::vector<Results> with_distinct_hosts(std::vector<Results> runs) {
  for (auto later = runs.begin(); later != runs.end(); ++later) {
    const std::string host = later->machine.host;
    const auto clashes = [&](const Results& earlier) {
      return earlier.machine.host == later->machine.host &&
             is_other_hardware(earlier.machine, later->machine);
    };
    for (int number = 2; std::any_of(runs.begin(), later, clashes); ++number)
      later->machine.host = fmt::format("{} ({})", host, number);
  }
  return runs;
}

std::vector<Results> with_arms_as_variants(std::vector<Results> runs) {
  for (Results& run : runs) {
    const auto is_arm = [&](const Field& field) { return std::ranges::count(run.varies, field.key) != 0; };
    for (Result& result : run.results) {
      Fields arm;
      std::ranges::copy_if(result.parameters, std::back_inserter(arm), is_arm);
      std::erase_if(result.parameters, is_arm);
      result.report.variant = describe_case(result.report.variant, arm);
    }
  }
  return runs;
}

const DeviceRecord* Row::device() const {
  const auto found = std::ranges::find(run->machine.devices, result->device, &DeviceRecord::id);
  return found == run->machine.devices.end() ? nullptr : &*found;
}

std::string Row::reason(std::string_view problem) const {
  const std::string& how =
      result->implementation == "polykern" ? result->report.variant : result->implementation;
  return fmt::format("{}: {}{}{}",
                     core::joined(core::words(fmt::format("{} {} {}", result->device, how, problem)), " "),
                     name_of(result->status), result->message.empty() ? "" : ": ", result->message);
}

std::vector<Group> group_by_case(const std::vector<Results>& runs) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (const Results& run : runs) {
    for (const Result& result : run.results) {
      const auto [place, is_new] =
          places.try_emplace(case_key(result.workload, result.parameters), groups.size());
      if (is_new) groups.push_back({describe_case(result.workload, result.parameters), {}});
      groups[place->second].rows.push_back({&run, &result});
    }
  }
  return groups;
}

}  // namespace polykern::services
