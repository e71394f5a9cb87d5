#pragma once

#include "host/arrays/node.hpp"

namespace polykern::arrays {

/// As `sum_by_key`, within an evaluation.
KeyedSums sums_of_keys(Evaluation& evaluation, const Expression& keys, const Expression& values);

}  // namespace polykern::arrays
