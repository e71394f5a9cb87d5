#pragma once

#include "host/workloads/drawing/drawing.hpp"
#include "host/workloads/fractal/scalar_formulas.hpp"

namespace polykern::workloads::solid {

struct Marching : fractal::ScalarFormulas<float> {
#include "host/workloads/drawing/kernel_macros.inc"

#include "kernels_cl/solid/march.h"

#include "host/workloads/drawing/end_kernel_macros.inc"
};

/// A solid, with its camera and light.
struct Scene {
  int shape;
  int power;
  std::uint32_t height;
  Marching::Stage stage;
};

/// Throws InputError for settings that make no sense.
Scene scene_of(const Settings& recipe);

}  // namespace polykern::workloads::solid
