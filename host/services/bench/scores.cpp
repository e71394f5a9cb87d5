#include "host/services/bench/scores.hpp"

#include <algorithm>
#include <cmath>

namespace polykern::services {
namespace {

using ShareOfCase = std::optional<double> SweptCase::*;

// Of one half of the cases, or of all.
Score score_of(const std::vector<SweptCase>& cases, ShareOfCase which, std::optional<bool> large = {}) {
  Score found;
  double logarithms = 0;
  double compared = 0;
  for (const SweptCase& one : cases) {
    if (large.value_or(one.large) != one.large) continue;
    ++found.cases;
    if (!one.seconds) found.worst = 0;
    if (const std::optional<double>& share = one.*which; share) {
      logarithms += std::log(*share);
      found.geomean = std::exp(logarithms / ++compared);
      found.worst = std::min(*share, found.worst.value_or(*share));
    }
  }
  return found;
}

Scores scores_of(const std::vector<SweptCase>& cases, ShareOfCase which) {
  return {score_of(cases, which), score_of(cases, which, false), score_of(cases, which, true)};
}

}  // namespace

void score(DeviceSweep& device, const BareLaunches& launches) {
  device.launch_allowance_seconds = std::max(0.0, launches.own_seconds - launches.peer_seconds);
  for (SweptCase& one : device.shares) {
    if (!one.seconds || !one.peer_seconds) continue;
    // Noise in the allowance must not make a call look quicker than a bare launch.
    const double least = std::min(*one.seconds, launches.peer_seconds);
    one.share = *one.peer_seconds / std::max(*one.seconds - device.launch_allowance_seconds, least);
    one.share_without_allowance = *one.peer_seconds / *one.seconds;
  }
  static_cast<Scores&>(device) = scores_of(device.shares, &SweptCase::share);
  device.without_allowance = scores_of(device.shares, &SweptCase::share_without_allowance);
  device.failed = std::ranges::count_if(device.shares, [](const SweptCase& one) { return !one.seconds; });
}

void score(Sweep& sweep) {
  std::vector<SweptCase> all;
  sweep.failed = sweep.inversions = 0;
  for (const DeviceSweep& device : sweep.devices) {
    all.insert(all.end(), device.shares.begin(), device.shares.end());
    sweep.failed += device.failed;
    sweep.inversions += device.inversions.size();
  }
  static_cast<Score&>(sweep) = score_of(all, &SweptCase::share);
  sweep.cases = sweep.devices.empty() ? 0 : sweep.devices.front().cases;
}

}  // namespace polykern::services
