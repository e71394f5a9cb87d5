#pragma once

#include <vector>

namespace polykern::bench {

/// Times in seconds, in the order taken.
struct Samples {
  std::vector<double> seconds;

  /// 0 if there are none.
  double median() const;

  struct Interval {
    double low;
    double high;
  };
  /// Where the true median lies, 19 times in 20. It assumes nothing of the distribution; under six samples it
  /// is their whole range.
  Interval interval() const;
  /// Half the interval's width, over the median.
  double noise() const;
};

/// The least and the most that the ratio of two medians can be, given their noise.
Samples::Interval ratio_between(const Samples& above, const Samples& below);
/// Whether the first times are shorter than the second beyond the noise.
inline bool clearly_quicker(const Samples& first, const Samples& second) {
  return ratio_between(first, second).high < 1;
}
inline bool clearly_differ(const Samples& first, const Samples& second) {
  return clearly_quicker(first, second) || clearly_quicker(second, first);
}

}  // namespace polykern::bench
