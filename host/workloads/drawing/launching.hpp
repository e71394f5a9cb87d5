#pragma once

#include "host/workloads/drawing/drawing.hpp"

// What the launches of every kind of fractal share.
namespace polykern::workloads::drawing {

/// A parameter that sizes a launch. Throws UnsupportedError for 0, or a huge value.
std::size_t positive(const Call& call, const std::string& name);

/// A work-group shrinks to what the device allows, except that "gpu" is compiled for its width.
Extents fitted_group(Call& call, const Kernel& kernel, const Extents& wanted);

/// Calls `launch` for parts of `rows` that are short enough in time and in work-groups.
void launch_in_rows(Call& call, Rows rows, std::size_t group_rows, const std::function<void(Rows)>& launch);

/// At least that many work-items, in one dimension.
Range range_for(const Call& call, const Kernel& kernel, std::size_t items);

}  // namespace polykern::workloads::drawing
