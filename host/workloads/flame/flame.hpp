#pragma once

#include "host/workloads/drawing/drawing.hpp"

// Pictures of points: flames, other iterated function systems, and attractors.
namespace polykern::workloads::flame {

inline std::vector<std::string> system_names() {
  return {"flame", "fern", "sierpinski", "lorenz", "rossler", "henon", "buddhabrot"};
}

drawing::Drawing drawing_of(const Settings& recipe);

}  // namespace polykern::workloads::flame
