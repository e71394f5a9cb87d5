#pragma once

#include "host/arrays/engine.hpp"

namespace polykern::arrays {

/// The type of a sum by default.
DType total_type(DType type);
/// A scan of the first input. Along the last axis, a second may say where it starts again.
Expression scanned(const std::vector<Expression>& inputs, std::size_t axis, Fold fold);

}  // namespace polykern::arrays
