#pragma once

#include "host/services/report/families.hpp"

namespace polykern::services {

/// The two curves whose crossover in total time is reported: the best GPU against the best CPU, or with no
/// GPU, the best against `serial`.
struct Contest {
  const Curve* challenger = nullptr;  ///< Null if there are not two such.
  const Curve* holder = nullptr;
  /// The least size from which the challenger is quicker beyond the noise, at every size that both ran; else
  /// 0.
  double from_size = 0;
  /// Whether it is slower beyond the noise at some size, and quicker from `from_size`.
  bool crosses = false;
  double largest_size = 0;  ///< That both ran.
};
Contest contest_in(const Family& family);

}  // namespace polykern::services
