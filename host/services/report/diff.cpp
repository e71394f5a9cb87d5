#include <polykern/report.hpp>

#include <algorithm>
#include <array>
#include <polykern/text.hpp>

#include "host/results/text.hpp"

namespace polykern {
namespace {

// The cost of a launch varies by a few microseconds from one process to the next.
constexpr double kLeastSeconds = 5e-6;

double quantile(std::vector<double> seconds, double fraction) {
  std::ranges::sort(seconds);
  return seconds[static_cast<std::size_t>(fraction * static_cast<double>(seconds.size() - 1))];
}

// Whatever disturbs a run adds time to some samples, but a real slowdown moves the best and the lower
// quartile too.
bool is_slower(const Samples& before, const Samples& after, double threshold) {
  return std::ranges::all_of(std::array{0.0, 0.25, 0.5}, [&](double fraction) {
    const double earlier = quantile(before.seconds, fraction);
    return quantile(after.seconds, fraction) > earlier + std::max(earlier * threshold, kLeastSeconds);
  });
}

Change unchanged(const Result& result) {
  return {Change::Verdict::same, describe_case(result.workload, result.parameters), result.device,
          result.implementation};
}

std::optional<double> seconds_of(const Result& result) {
  return result.ok() ? std::optional(result.kernel.median()) : std::nullopt;
}

// A result's times, scaled down if its CPU was busier than the other's.
Samples at_pace_of(const Result& other, const Result& result) {
  constexpr double kPaceNoise = 1.1;
  const double lost = other.pace_seconds > 0 ? result.pace_seconds.value_or(0) / *other.pace_seconds : 1;
  Samples samples = result.kernel;
  for (double& seconds : samples.seconds) seconds /= lost > kPaceNoise ? lost : 1;
  return samples;
}

Change::Verdict verdict_of(const Result& before, const Result& after, double threshold) {
  if (!after.ok()) {
    const bool is_news =
        before.ok() || (after.status == Status::mismatch && before.status != Status::mismatch);
    return is_news ? Change::Verdict::broken : Change::Verdict::same;
  }
  if (!before.ok()) return Change::Verdict::fixed;
  if (is_slower(before.kernel, at_pace_of(before, after), threshold)) return Change::Verdict::slower;
  return is_slower(after.kernel, at_pace_of(after, before), threshold) ? Change::Verdict::faster
                                                                       : Change::Verdict::same;
}

}  // namespace

std::string_view name_of(Change::Verdict verdict) {
  return std::array{"same", "faster", "slower", "broken", "fixed", "missing", "added"}.at(
      static_cast<std::size_t>(verdict));
}

std::vector<Change> diff(const Results& before, const Results& after, double threshold) {
  if (threshold < 0) throw InputError("`threshold` cannot be negative");
  std::vector<Change> changes;
  std::vector<const Result*> unpaired;
  for (const Result& result : after.results) unpaired.push_back(&result);
  for (const Result& old_result : before.results) {
    Change& change = changes.emplace_back(unchanged(old_result));
    change.old_seconds = seconds_of(old_result);
    const std::string problem = case_key(old_result.workload, old_result.parameters);
    const auto partner = std::ranges::find_if(unpaired, [&](const Result* result) {
      return result->device == change.device && result->implementation == change.implementation &&
             case_key(result->workload, result->parameters) == problem;
    });
    if (partner == unpaired.end()) {
      change.verdict = Change::Verdict::missing;
      continue;
    }
    change.verdict = verdict_of(old_result, **partner, threshold);
    change.new_seconds = seconds_of(**partner);
    unpaired.erase(partner);
  }
  for (const Result* result : unpaired) {
    changes.push_back(unchanged(*result));
    changes.back().verdict =
        result->status == Status::mismatch ? Change::Verdict::broken : Change::Verdict::added;
    changes.back().new_seconds = seconds_of(*result);
  }
  const auto is_unpaired = [](const Change& change) {
    return change.verdict == Change::Verdict::missing || change.verdict == Change::Verdict::added;
  };
  if (std::ranges::all_of(changes, is_unpaired))
    throw InputError("the two runs have no result in common, so nothing can be compared");
  return changes;
}

}  // namespace polykern
