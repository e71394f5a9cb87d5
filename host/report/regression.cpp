#include "host/report/regression.hpp"

#include <algorithm>
#include <array>

#include "host/bench/table.hpp"
#include "host/report/groups.hpp"

namespace polykern::report {
namespace {

// Launches come and go by a few microseconds from one process to the next.
constexpr double kLeastSeconds = 5e-6;

double quantile(std::vector<double> seconds, double fraction) {
  std::ranges::sort(seconds);
  return seconds[static_cast<std::size_t>(fraction * static_cast<double>(seconds.size() - 1))];
}

Change unchanged(const bench::Result& result) {
  return {Change::Kind::same, bench::describe_problem(result.workload, result.parameters), result.device,
          result.implementation};
}

std::optional<double> seconds_of(const bench::Result& result) {
  return result.status == bench::Status::ok ? std::optional(result.kernel.median()) : std::nullopt;
}

// A result's times, less whatever its cores had lost since the other was taken.
bench::Samples at_pace_of(const bench::Result& other, const bench::Result& result) {
  constexpr double kPaceNoise = 1.1;
  const double lost = other.pace_seconds > 0 ? result.pace_seconds.value_or(0) / *other.pace_seconds : 1;
  bench::Samples samples = result.kernel;
  for (double& seconds : samples.seconds) seconds /= lost > kPaceNoise ? lost : 1;
  return samples;
}

Change::Kind kind_of(const bench::Result& before, const bench::Result& after, double threshold) {
  using bench::Status;
  if (after.status != Status::ok) {
    const bool is_news = before.status == Status::ok ||
                         (after.status == Status::mismatch && before.status != Status::mismatch);
    return is_news ? Change::Kind::broken : Change::Kind::same;
  }
  if (before.status != Status::ok) return Change::Kind::fixed;
  if (is_slower(before.kernel, at_pace_of(before, after), threshold)) return Change::Kind::slower;
  return is_slower(after.kernel, at_pace_of(after, before), threshold) ? Change::Kind::faster
                                                                       : Change::Kind::same;
}

}  // namespace

std::string_view name_of(Change::Kind kind) {
  return std::array{"same", "faster", "slower", "broken", "fixed", "missing", "added"}.at(
      static_cast<std::size_t>(kind));
}

bool is_slower(const bench::Samples& before, const bench::Samples& after, double threshold) {
  return std::ranges::all_of(std::array{0.0, 0.25, 0.5}, [&](double fraction) {
    const double earlier = quantile(before.seconds, fraction);
    return quantile(after.seconds, fraction) > earlier + std::max(earlier * threshold, kLeastSeconds);
  });
}

std::vector<Change> changes_between(const Document& before, const Document& after, double threshold) {
  std::vector<Change> changes;
  std::vector<const bench::Result*> unpaired;
  for (const bench::Result& result : after.results) unpaired.push_back(&result);
  for (const bench::Result& old_result : before.results) {
    Change& change = changes.emplace_back(unchanged(old_result));
    change.old_seconds = seconds_of(old_result);
    const std::string problem = problem_key(old_result.workload, old_result.parameters);
    const auto partner = std::ranges::find_if(unpaired, [&](const bench::Result* result) {
      return result->device == change.device && result->implementation == change.implementation &&
             problem_key(result->workload, result->parameters) == problem;
    });
    if (partner == unpaired.end()) {
      change.kind = Change::Kind::missing;
      continue;
    }
    change.kind = kind_of(old_result, **partner, threshold);
    change.new_seconds = seconds_of(**partner);
    unpaired.erase(partner);
  }
  for (const bench::Result* result : unpaired) {
    changes.push_back(unchanged(*result));
    changes.back().kind =
        result->status == bench::Status::mismatch ? Change::Kind::broken : Change::Kind::added;
    changes.back().new_seconds = seconds_of(*result);
  }
  return changes;
}

}  // namespace polykern::report
