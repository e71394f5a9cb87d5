#include <bit>

#include "host/routine/memo.hpp"
#include "host/workloads/gpu_limits.hpp"
#include "host/workloads/matmul/launch.hpp"

namespace polykern::workloads::matmul {
namespace {

constexpr std::size_t kItems = 256;
// A split of fewer batches of loads saves less than the launch that adds the splits costs.
constexpr std::size_t kLeastBatches = 6;

Grid thin_grid(const Call& call, const Task& task) {
  const std::size_t element = size_of(task.a.dtype());
  const std::size_t run = task.a_pitch() * element % 16 == 0 ? 16 / element : 1;
  const std::size_t own_rows = task.a_along_k ? 1 : run;
  const std::size_t k_runs = task.a_along_k ? task.k / run : task.k;
  const std::size_t wave = std::size_t{4} * call.info().compute_units;
  const auto rows_with = [&](std::size_t k_items) { return kItems / k_items * own_rows; };
  const auto groups_with = [&](std::size_t k_items) {
    return task.batch * ceil_div(task.m, rows_with(k_items));
  };
  // Along the contiguous axis, work-items cover 128 bytes together if they can, and two sectors at the least.
  const std::size_t line_items = 128 / (run * element);
  const std::size_t most = std::min(task.a_along_k ? kItems : 2 * kItems / line_items, std::bit_ceil(k_runs));
  std::size_t k_items = task.a_along_k ? std::min(line_items, most) : 1;
  while (k_items < most && rows_with(k_items) >= 2 * task.m) k_items *= 2;
  // More work-items share a row until each has one batch of loads, or there are several waves of groups.
  const std::size_t batch = run == 1 ? 16 : 4;
  while (k_items < most && k_items * batch < k_runs && groups_with(k_items) < (task.a_along_k ? 8 : 1) * wave)
    k_items *= 2;
  const std::size_t least_depth = kLeastBatches * batch * k_items * (task.a_along_k ? run : 1);
  const std::size_t room = most_partial_bytes(call) / 2 / (rows_with(k_items) * size_of(task.sum_type()));
  Grid grid = grid_for(task, rows_with(k_items), 1, std::min(2 * wave, room), least_depth);
  grid.layout.k_items = static_cast<uint>(k_items);
  return grid;
}

// Remembered, as making them takes longer than a small product.
std::shared_ptr<const Defines> thin_defines(const Call& call, const Task& task, DType output) {
  static auto& known = *new routines::Memo<std::shared_ptr<const Defines>>;  // for calls during exit too
  routines::MemoKey key;
  key << name_of(task.a.dtype()) << name_of(output) << flag(task.a_along_k)
      << flag(has_few_registers(call.info())) << call.info().warp_width;
  return known.get(key, [&] {
    Defines defines = with_register_defines(call.info(), type_defines(task, output));
    defines.emplace_back("A_ALONG_K", flag(task.a_along_k));
    // The variant's parameters are for tiles, and must not make programs differ.
    for (const auto& parameter : call.parameters()) defines.emplace_back(parameter.first, "0");
    return std::make_shared<const Defines>(std::move(defines));
  });
}

}  // namespace

void launch_thin(Call& call, const Task& task) {
  call.require_group(kItems);
  const Grid grid = thin_grid(call, task);
  const AnyArray target = target_of(task, grid);
  const Kernel kernel = call.kernel("thin", "matmul", *thin_defines(call, task, target.dtype()));
  call.require_group(kernel, kItems);
  const Step add_slabs = grid.layout.splits > 1 ? finish(call, task, target, grid.layout.splits, 0) : Step();
  launch_grid(call, task, grid, {kernel, kItems}, target, task.a, task.b);
  if (add_slabs) add_slabs();
}

}  // namespace polykern::workloads::matmul
