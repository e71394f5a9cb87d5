#pragma once

#include <algorithm>

namespace polykern::cpu {

/// Decides when a loop should start on one thread because cores are oversubscribed. Times are in seconds.
///
/// A parallel region ends only when each of its threads has had a core, and the others spin meanwhile. Where
/// other programs hold the cores, that takes milliseconds, however short the loop. So the time that regions
/// save is credited against the time that they lose. A loss beyond the credit starts a back-off, many times
/// as long, during which only long loops run in parallel.
class Contention {
 public:
  /// A region that ended at `now` took `elapsed`, and its threads worked for `worked` in total.
  void record(double now, double elapsed, double worked) {
    const double lost = std::min(elapsed - worked, kLongestLoss);
    savings_ = std::min(savings_ - lost, kMostSavings);
    if (savings_ == kMostSavings) back_off_until_ = 0;
    if (savings_ >= 0) return;
    savings_ = 1.5 * lost;  // the next try has to wake the threads, so the one after it decides
    back_off_until_ = now + kBackOffPerLoss * lost;
    head_start_ = 2 * lost;
  }

  /// How long a loop that starts at `now` runs on one thread before the others join it.
  double head_start(double now) const { return now < back_off_until_ ? head_start_ : 0; }

 private:
  static constexpr double kLongestLoss = 0.1;  // beyond it, the process was probably suspended
  static constexpr double kMostSavings = 0.05;
  static constexpr double kBackOffPerLoss = 32;

  double savings_ = 0.01;
  double back_off_until_ = 0;
  double head_start_ = 0;
};

}  // namespace polykern::cpu
