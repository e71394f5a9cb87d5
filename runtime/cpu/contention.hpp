#pragma once

#include <algorithm>

namespace polykern::cpu {

/// Decides when a loop is better begun by one thread. All times are in seconds.
///
/// A parallel region ends only when each of its threads has had a core, and the others spin meanwhile. Where
/// other programs hold the cores, that takes milliseconds, however short the loop. So the time that regions
/// save is set against the time that they lose, and a loss that savings do not cover is followed by many
/// times as long in which only long loops get threads.
class Contention {
 public:
  /// A region that ended at `now` took `elapsed`, and its threads worked for `worked` between them.
  void record(double now, double elapsed, double worked) {
    const double lost = std::min(elapsed - worked, kLongestLoss);
    savings_ = std::min(savings_ - lost, kMostSavings);
    if (savings_ == kMostSavings) wary_until_ = 0;
    if (savings_ >= 0) return;
    savings_ = 1.5 * lost;  // the next try has to wake the threads, so the one after it decides
    wary_until_ = now + kWaryPerLoss * lost;
    head_start_ = 2 * lost;
  }

  /// How long a loop that starts at `now` runs on one thread before the others join it.
  double head_start(double now) const { return now < wary_until_ ? head_start_ : 0; }

 private:
  static constexpr double kLongestLoss = 0.1;  // beyond it, the process was probably suspended
  static constexpr double kMostSavings = 0.05;
  static constexpr double kWaryPerLoss = 32;

  double savings_ = 0.01;
  double wary_until_ = 0;
  double head_start_ = 0;
};

}  // namespace polykern::cpu
