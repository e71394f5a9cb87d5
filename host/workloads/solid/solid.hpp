#pragma once

#include "host/workloads/drawing/drawing.hpp"

// Fractals in three dimensions.
namespace polykern::workloads::solid {

/// In the order of kernels_cl/solid/distance.h.
inline std::vector<std::string> shape_names() { return {"quaternion-julia", "mandelbulb"}; }

drawing::Drawing drawing_of(const Settings& recipe);

}  // namespace polykern::workloads::solid
