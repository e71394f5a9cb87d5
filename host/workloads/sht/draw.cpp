#include "host/workloads/draw.hpp"
#include "host/workloads/sht/workload.hpp"

namespace polykern::workloads::sht {

Settings draw_case(const Settings& settings, const Draw& draw) {
  if (settings.has("grid"))
    throw InputError(
        "a sweep draws a truncation for each case, and takes its quadratic grid, so `grid` cannot be given");
  PairedDraw paired(settings, draw);
  paired.choose("precision", {"f64", "f64", "f32"});
  return paired.with_extents({{"size", 10, draw.for_gpu ? 640.0 : 320.0}, {"levels", 1, 128}},
                             draw.for_gpu ? PairedDraw::Limits{5e7, 5e9} : PairedDraw::Limits{2e6, 3e8},
                             [](auto extents) { return extents[0] * extents[0] * extents[0] * extents[1]; });
}

}  // namespace polykern::workloads::sht
