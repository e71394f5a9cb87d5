#include <cmath>

#include "host/workloads/matmul/hopper/plan.hpp"

namespace polykern::workloads::matmul::hopper {
std::size_t slices_per_turn(const Problem& problem, const Plan&) { return problem.uses_wgmma() ? 6 : 4; }
double cycles_of(const Problem& problem, const Plan& plan) {
  const Schedule& s = plan.schedule;
  const double area = double(s.a.extent) * s.b.extent;
  const double line = 128.0 / problem.input_bytes();
  const double rate = problem.arithmetic == Arithmetic::f16      ? 2048
                      : problem.arithmetic == Arithmetic::tf32   ? 1024
                      : problem.arithmetic == Arithmetic::tf32x3 ? 341
                                                                 : 128;
  double items = 0;
  bool engine = false;
  for (const Factor& f : {s.a, s.b}) {
    if (f.copy_bytes)
      items += 400 + std::min(f.lines, f.size) * 24.0 / f.copy_bytes;
    else
      engine = true;
  }
  if (s.refines && problem.arithmetic != Arithmetic::f16) items += s.b.lines * 3;
  const double bytes = (std::min(s.a.lines, s.a.size) + std::min(s.b.lines, s.b.size)) * 128.0;
  const double slice = std::max({area * line / rate + 30, bytes / 42, items, 150.0});
  const double store = 400 + area * problem.output_bytes / 32;
  double t = ceil_div(s.first_shared_tile, s.groups) * (s.slices * slice + store);
  if (s.shared_tiles) t += s.quota * slice + (2500 + area * problem.sum_bytes() / 16);
  const auto& z = problem.sizes;
  const double dram =
      z.batch *
      ((double(z.m) + z.n) * z.k * problem.input_bytes() + double(z.m) * z.n * problem.output_bytes) / 1900;
  return std::hypot(t, dram) + (engine ? 500 : 0);
}
}  // namespace polykern::workloads::matmul::hopper
