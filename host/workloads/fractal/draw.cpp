#include "host/workloads/draw.hpp"
#include "host/workloads/fractal/workload.hpp"

namespace polykern::workloads::fractal {

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("precision", {"f32", "f32", "f64"});
  paired.choose("name", {"mandelbrot", "mandelbrot", "mandelbrot", "julia", "julia-rabbit", "julia-sine",
                         "julia-rational", "julia-reciprocal"});
  const double side = draw.for_gpu ? 8192 : 2048;
  return paired.with_extents({{"size", 16, side}, {"size", 16, side}, {"iterations", 16, 10000}},
                             draw.for_gpu ? PairedDraw::Limits{2e8, 5e10} : PairedDraw::Limits{5e6, 2e8},
                             [](auto extents) { return extents[0] * extents[1] * extents[2]; });
}

}  // namespace polykern::workloads::fractal
