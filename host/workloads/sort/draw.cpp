#include "host/workloads/draw.hpp"
#include "host/workloads/sort/workload.hpp"

namespace polykern::workloads::sort {

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("precision",
                {"u32", "u32", "i32", "f32", "f32", "f32", "u64", "i64", "f64", "u8", "i16", "f16"});
  paired.choose("indices", {"no", "yes"});
  const double most = draw.for_gpu ? 2e8 : 1e7;
  return paired.with_extents({{"size", draw.for_gpu ? 1e3 : 100, most}}, {draw.for_gpu ? 5e5 : 3e4, most},
                             [](auto size) { return size[0]; });
}

}  // namespace polykern::workloads::sort
