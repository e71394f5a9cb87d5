#include <polykern/report.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <polykern/text.hpp>

#include "host/results/text.hpp"

namespace polykern {
namespace {

// The cost of a launch varies by a few microseconds from one process to the next.
constexpr double kLeastSeconds = 5e-6;

// Where a CPU's threads are placed lasts for a whole run, and changes what it costs them to share data. The
// fixed arithmetic shares none, so it does not show that.
constexpr double kPlacementFactor = 1.05;

// Fewer samples than this may be luck.
constexpr std::size_t kRepeats = 3;

// Whatever disturbs a run only adds time, and may move its median too, so the best times are compared.
bool has_worse_best(const Samples& before, const Samples& after, double threshold) {
  std::vector<double> earlier = before.seconds;
  std::ranges::sort(earlier);
  const double standard = earlier.at(std::min(kRepeats - 1, earlier.size() / 4));
  return std::ranges::min(after.seconds) > standard + std::max(standard * threshold, kLeastSeconds);
}

// Whether a tenth of the samples lie near `seconds`.
bool is_common_in(const Samples& samples, double seconds, double tolerance) {
  const auto count = std::ranges::count_if(
      samples.seconds, [&](double one) { return std::abs(one - seconds) <= tolerance * seconds; });
  return static_cast<std::size_t>(count) >= std::max(kRepeats, samples.seconds.size() / 10);
}

Change unchanged(const Result& result) {
  return {Change::Verdict::same, describe_case(result.workload, result.parameters), result.device,
          result.implementation};
}

std::optional<double> seconds_of(const Result& result) {
  return result.ok() ? std::optional(result.kernel.median()) : std::nullopt;
}

// How many times as long the fixed arithmetic took beside `result` as beside `other`; 1 within its noise.
double pace_lost(const Result& other, const Result& result) {
  constexpr double kPaceNoise = 1.1;
  const double lost = other.pace_seconds > 0 ? result.pace_seconds.value_or(0) / *other.pace_seconds : 1;
  return lost > kPaceNoise ? lost : 1;
}

// A result's times, scaled down if its CPU was busier than the other's.
Samples at_pace_of(const Result& other, const Result& result) {
  Samples samples = result.kernel;
  for (double& seconds : samples.seconds) seconds /= pace_lost(other, result);
  return samples;
}

// A run that only repeats times which the earlier one often took, as when two threads share a core, was
// unlucky.
bool is_slower(const Result& before, const Result& after, double threshold) {
  const auto was_common = [&](double seconds) { return is_common_in(before.kernel, seconds, threshold / 3); };
  const double least = before.pace_seconds ? (1 + threshold) * kPlacementFactor - 1 : threshold;
  return has_worse_best(before.kernel, at_pace_of(before, after), least) &&
         !(was_common(std::ranges::min(after.kernel.seconds)) && was_common(after.kernel.median()));
}

Change::Verdict verdict_of(const Result& before, const Result& after, double threshold) {
  if (!after.ok()) {
    const bool is_news =
        before.ok() || (after.status == Status::mismatch && before.status != Status::mismatch);
    return is_news ? Change::Verdict::broken : Change::Verdict::same;
  }
  if (!before.ok()) return Change::Verdict::fixed;
  if (is_slower(before, after, threshold)) return Change::Verdict::slower;
  return is_slower(after, before, threshold) ? Change::Verdict::faster : Change::Verdict::same;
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
    change.machine_was_busier = pace_lost(old_result, **partner) > 1;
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
