#pragma once

#include <functional>
#include <span>

#include "host/results/statistics.hpp"

namespace polykern::services {

struct SamplingPlan {
  double budget_seconds = 0.5;  ///< For each contender.
  double target_noise = 0.01;
  std::size_t least_samples = 3;
  bool times_transfers = true;  ///< Whether total times are sampled too, where that is a choice.
  bool times_calls = false;     ///< Whether back-to-back calls are sampled too.
};

/// The times of one run. They are kept or dropped together, so that kernel time stays below total time.
struct Timing {
  double judged;  ///< Its noise decides when to stop.
  double other;
};

struct Contender {
  std::function<Timing()> run;
  Samples* samples;  ///< Of `judged`,
  Samples* others;   ///< and of `other`.
  /// If set, called when a turn ends, to let its threads stop spinning before the next contender runs.
  std::function<void()> settle;
  std::size_t least_turns = 3;  ///< Before small noise may end its sampling.
};

/// The scheduler may leave two of a CPU's threads on one core for a whole turn, whose samples then agree on a
/// time that is twice too long. It seldom does so in this many turns.
constexpr std::size_t kTurnsOnThreads = 8;
inline bool runs_on_threads(const DeviceInfo& info) {
  return info.type == DeviceType::cpu && info.compute_units > 1;
}

/// Samples each contender until its noise is small or its budget is spent. They take short turns, so that a
/// drifting clock or another process affects all alike, and each turn starts with a run that is not counted.
void sample_in_turns(std::span<const Contender> contenders, const SamplingPlan& plan);

}  // namespace polykern::services
