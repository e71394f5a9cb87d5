#pragma once

#include <polykern/results.hpp>

namespace polykern::services {

/// What a bare launch takes, back to back, on a device and on the one where its peer runs.
struct BareLaunches {
  double own_seconds = 0;
  double peer_seconds = 0;
};

/// Works out each case's shares from its times, and the device's scores from those.
void score(DeviceSweep& device, const BareLaunches& launches);
/// Works out the whole sweep's score, once its devices have theirs.
void score(Sweep& sweep);

}  // namespace polykern::services
