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

}  // namespace polykern::bench
