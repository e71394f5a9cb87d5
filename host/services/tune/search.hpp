#pragma once

#include <polykern/tune.hpp>

#include "host/services/bench/sampling.hpp"

// The tuner. What it tries, and where candidates run, is up to an evaluator.

namespace polykern::services {

struct Evaluator {
  /// What to try after these attempts; nothing if the search is over.
  std::function<std::optional<Configuration>(const std::vector<Attempt>&)> next;
  /// Verifies and times them, in turns.
  std::function<std::vector<Result>(const std::vector<Configuration>&, const SamplingPlan&)> measure;
  /// If set, hears the state before and after each candidate, so that it can outlive a crash.
  std::function<void(const Tuning&)> journal;
};

/// Goes on from the attempts that `tuning` has, until the time is up or `measure` throws Cancelled.
void search(Tuning& tuning, const Evaluator& evaluator, double seconds);

/// The result of a candidate while it runs, and for good if it never returns.
inline Result unfinished() { return {.status = Status::failed, .message = "it crashed or hung"}; }
inline bool is_unfinished(const Attempt& attempt) { return attempt.result.message == unfinished().message; }

/// What to try next, or nothing if the search is over. It depends only on its arguments, so a search that was
/// killed goes on from its record.
///
/// The seeds come first. Then the best so far has each parameter moved to each of its other values, and then
/// each pair moved a step together, since tile sizes often fit only in pairs. The runners-up get the same in
/// turn, and last any seed but the first whose variant has not yet worked.
std::optional<Configuration> next_candidate(const std::vector<Variant>& variants,
                                            const std::vector<Configuration>& seeds,
                                            const std::vector<Attempt>& attempts);

/// The same for a routine, starting with the configuration in effect.
std::function<std::optional<Configuration>(const std::vector<Attempt>&)> candidates_for(
    const Routine& routine, const Device& device, const std::vector<std::string>& traits,
    const TuneOptions& options, bool is_builtin);

struct PlannedSearch {
  std::string label;
  std::function<Tuning(double seconds)> run;
};
/// Runs each with an equal part of the time that is left.
std::vector<Tuning> run_searches(const std::vector<PlannedSearch>& searches, const TuneOptions& options);

}  // namespace polykern::services
