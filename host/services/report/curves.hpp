#pragma once

#include <map>

#include "host/services/report/groups.hpp"

namespace polykern::services {

/// Total seconds over size, for one device and implementation on one machine.
struct Curve {
  Row row;  ///< Any one of its results.
  std::map<double, Samples> times;

  bool is_on_gpu() const;
};

/// The curves of a group whose cases differ in size; none if they do not.
std::vector<Curve> curves_of(const Group& group);

/// The two curves whose crossover is reported: the best GPU against the best CPU, or with no GPU, the best
/// against `serial`.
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
Contest contest_in(const std::vector<Curve>& curves);

}  // namespace polykern::services
