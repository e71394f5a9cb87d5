#include "host/services/bench/sampling.hpp"

#include <vector>

#include "runtime/core/clock.hpp"

namespace polykern::services {
namespace {

constexpr std::size_t kTurns = 5;
constexpr std::size_t kMostSamplesInTurn = 12;
// Fewer samples than this can agree by luck.
constexpr std::size_t kEnoughToJudge = 20;

struct Standing {
  double spent = 0;
  std::size_t turns = 0;
};

bool is_finished(const Contender& contender, const Standing& standing, const SamplingPlan& plan) {
  const Samples& samples = *contender.samples;
  const std::size_t count = samples.seconds.size();
  // A run longer than the whole budget is steady enough taken once.
  if (count != 0 && standing.spent / static_cast<double>(count) > 2 * plan.budget_seconds) return true;
  if (count < plan.least_samples) return false;
  return standing.spent >= plan.budget_seconds ||
         (standing.turns >= contender.least_turns && count >= kEnoughToJudge &&
          samples.noise() <= plan.target_noise);
}

void take_turn(const Contender& contender, Standing& standing, const SamplingPlan& plan) {
  const double turn_seconds = plan.budget_seconds / kTurns;
  const double start = core::now();
  const auto keep = [&](const Timing& timing) {
    contender.samples->seconds.push_back(timing.judged);
    contender.others->seconds.push_back(timing.other);
  };
  // A run as long as a whole turn needs no warm-up run.
  if (const Timing first = contender.run(); core::now() - start > turn_seconds) {
    keep(first);
  } else {
    std::size_t taken = 0;
    do {
      keep(contender.run());
    } while (++taken < kMostSamplesInTurn && core::now() - start < turn_seconds);
  }
  standing.spent += core::now() - start;
  ++standing.turns;
  if (contender.settle) contender.settle();
}

}  // namespace

void sample_in_turns(std::span<const Contender> contenders, const SamplingPlan& plan) {
  std::vector<Standing> standings(contenders.size());
  for (bool anyone_ran = true; anyone_ran;) {
    anyone_ran = false;
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (is_finished(contenders[index], standings[index], plan)) continue;
      take_turn(contenders[index], standings[index], plan);
      anyone_ran = true;
    }
  }
}

}  // namespace polykern::services
