#include "host/workloads/draw.hpp"
#include "host/workloads/life/workload.hpp"

namespace polykern::workloads::life {

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("rule", {"B3/S23", "B3/S23", "B3/S23", "B36/S23"});
  paired.choose("edges", {"torus", "torus", "dead"});
  const double side = draw.for_gpu ? 32768 : 8192;
  // The check's work grows with the cube of the generations.
  return paired.with_extents({{"size", 16, side}, {"size", 16, side}, {"generations", 1, 256}},
                             draw.for_gpu ? PairedDraw::Limits{1e9, 3e11} : PairedDraw::Limits{1e7, 2e10},
                             [](auto extents) { return extents[0] * extents[1] * extents[2]; });
}

}  // namespace polykern::workloads::life
