#pragma once

#include <map>

#include "host/report/groups.hpp"

namespace polykern::report {

/// Total seconds over size, for one device and implementation on one machine.
struct Curve {
  Row row;  ///< Any one of its results.
  std::map<double, double> seconds;

  bool is_on_gpu() const;
};

/// The curves of a group whose problems differ in size; none if they do not.
std::vector<Curve> curves_of(const Group& group);

/// The least size from which `challenger` is quicker than `holder` at every size that both ran; 0 if there is
/// none.
double crossover(const Curve& challenger, const Curve& holder);

/// Whom a crossover is told of: the best GPU against the best CPU, or with no GPU, the best against `serial`.
struct Contest {
  const Curve* challenger = nullptr;  ///< Null if there are not two such.
  const Curve* holder = nullptr;
  double from_size = 0;
};
Contest contest_in(const std::vector<Curve>& curves);

}  // namespace polykern::report
