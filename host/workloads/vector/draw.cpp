#include "host/workloads/draw.hpp"
#include "host/workloads/vector/workload.hpp"

namespace polykern::workloads::vector {

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("precision", {"f32", "f32", "f32", "f64", "f64", "i32", "i64"});
  const double most = draw.for_gpu ? 1e8 : 3e7;
  return paired.with_extents({{"size", 100, most}}, {draw.for_gpu ? 1e6 : 1e5, most},
                             [](auto size) { return size[0]; });
}

}  // namespace polykern::workloads::vector
