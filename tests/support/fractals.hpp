#pragma once

#include <fmt/core.h>

#include <random>
#include <vector>

#include "host/workloads/fractal/scene.hpp"

namespace polykern::test {

constexpr Fractal kFractals[] = {Fractal::mandelbrot, Fractal::julia,          Fractal::julia_rabbit,
                                 Fractal::julia_sine, Fractal::julia_rational, Fractal::julia_reciprocal};

inline std::string describe(const FractalView& view) {
  return fmt::format("{} {}x{}, {} iterations, center {},{}, span {}, {}", name_of(view.fractal), view.width,
                     view.height, view.iterations, view.center.real(), view.center.imag(), view.span,
                     name_of(workloads::fractal::scene_of(view).precision));
}

inline std::vector<std::uint32_t> reference_counts(const FractalView& view) {
  const workloads::fractal::Scene scene = workloads::fractal::scene_of(view);
  std::vector<std::uint32_t> counts(view.width * view.height);
  workloads::fractal::plain_counter(scene)(scene, {0, scene.height}, counts.data());
  return counts;
}

/// Every fractal in both precisions, at sizes and in places where a tile, a batch or a short cut could slip.
inline std::vector<FractalView> awkward_views() {
  std::vector<FractalView> views{
      {Fractal::mandelbrot, 65, 9, 100, -2.0, 1e-5},            // orbits that hover at the limit
      {Fractal::mandelbrot, 47, 41, 1500, {-0.75, 0.02}, 0.1},  // the edges of the cardioid and the disc
      {Fractal::mandelbrot, 33, 17, 1500, 0.25, 0.05},
      {Fractal::julia, 65, 5, 40, 12.5, 0.01,
       -156.0},  // past the limit at first, and back within it a step later
      {Fractal::julia, 65, 5, 60, 9.9999, 1e-4, -90.0001},  // a fixed point at the limit
      {Fractal::julia, 16, 16, 100, 0.0, 4, 0.0}};          // orbits that underflow
  std::mt19937 random(7);
  for (const Fractal fractal : kFractals) {
    views.push_back({fractal, 1, 1, 1});
    views.push_back({fractal, 17, 5, 0});
    views.push_back({fractal, 1, 33, 3, 0.0, 0.1});
    views.push_back({fractal, 32, 32, 200});  // holds 0 and both axes
    views.push_back({fractal, 9, 7, 50, 0.0, 1e30});
    views.push_back({fractal,
                     60 + random() % 80,
                     20 + random() % 20,
                     static_cast<std::uint32_t>(100 + random() % 100),
                     {0.1, 0.2},
                     3.1});
  }
  std::vector<FractalView> both;
  for (FractalView view : views) {
    for (const DType precision : {DType::f32, DType::f64}) {
      view.precision = precision;
      both.push_back(view);
    }
  }
  return both;
}

}  // namespace polykern::test
