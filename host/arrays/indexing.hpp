#pragma once

#include "host/arrays/node.hpp"

namespace polykern::arrays {

/// As `take_along_axis`, for i64 indices that are known to lie in [0, extent).
Expression taken_along(const Expression& x, const Expression& indices, std::size_t axis);
/// True where an element differs from the one before it along the last axis, and at the start.
Expression starts_run(const Expression& x);
/// The same for the one after it, and the end.
Expression ends_run(const Expression& x);

}  // namespace polykern::arrays
