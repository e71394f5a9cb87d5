#pragma once

#include <polykern/settings.hpp>
#include <string>

#include "host/workloads/formula/tree.hpp"

namespace polykern::workloads::formula {

/// A user's own fractal.
struct Formula {
  /// From `formula`, `start` and `bailout`. Throws InputError.
  Formula(const Settings& settings, bool is_julia);

  Tree step;
  Tree start;
  double limit;       ///< Of |z|^2.
  float degree;       ///< The power that |z| grows as, far out; 0 if it does not.
  double operations;  ///< Roughly, in a step.
  /// Defines OWN_FORMULA for kernels_cl/fractal/formulas.h. It holds nothing of the user's text.
  std::string source;
};

}  // namespace polykern::workloads::formula
