#include "host/workloads/matmul/launch.hpp"

#include <fmt/core.h>

#include "host/workloads/gpu_limits.hpp"
#include "host/workloads/matmul/cores.hpp"

namespace polykern::workloads::matmul {
namespace {

constexpr std::size_t kPackBytes = 16;
// Mesa leaves padding out of an argument's size.
static_assert(std::has_unique_object_representations_v<Layout>, "a kernel's argument must have no padding");

// A or B as a kernel will read it.
struct Matrix {
  AnyArray array;
  bool along_k;
  ulong pitch;
  ulong batch_stride;
};

bool is_aligned(std::size_t pitch, const AnyArray& array) {
  return pitch * size_of(array.dtype()) % kPackBytes == 0;
}

// One variant's kernel, and how a product is tiled for it.
struct Plan {
  std::string file;
  std::vector<Grid> grids;
  std::size_t items;  // in a work-group
  std::size_t local_bytes = 0;
  Defines defines;
};

Plan plain_plan(const Call& call, const Task& task) {
  // No kernel's own limit is lower than this, unless the device's is.
  const std::size_t items = std::min({call.info().max_group_size, call.info().max_group_extents[0],
                                      std::size_t{call.info().type == DeviceType::gpu ? 32U : 1U}});
  return {"plain", {grid_for(task, 1, items, 0, 1)}, items};
}

Plan tiled_plan(const Call& call, const Task& task) {
  const std::size_t rows = call.parameter("TILE_M");
  const std::size_t columns = call.parameter("TILE_N");
  const std::size_t items =
      rows * columns / std::max<std::size_t>(call.parameter("ITEM_M") * call.parameter("ITEM_N"), 1);
  const std::size_t local_bytes =
      2 * call.parameter("TILE_K") * ((rows + columns) * size_of(task.sum_type()) + 2 * kPackBytes);
  call.require_group(items, local_bytes);
  return {"gpu",
          grids_in_waves(call, task, rows, columns,
                         call.parameter("GROUPS_PER_UNIT") * call.info().compute_units, 256),
          items, local_bytes, with_register_defines(call.info())};
}

Plan mma_plan(const Call& call, const Task& task) {
  if (nvidia_architecture(call.info()) < (task.a.dtype() == DType::f16 ? 75 : 80))
    throw UnsupportedError("the variant mma needs NVIDIA's compute capability 8.0, or 7.5 for f16");
  const std::size_t rows = call.parameter("TILE_M");
  const std::size_t columns = call.parameter("TILE_N");
  const std::size_t items =
      32 * rows * columns / std::max<std::size_t>(call.parameter("WARP_M") * call.parameter("WARP_N"), 1);
  // Enough for a slice in either layout.
  const std::size_t padded_line =
      call.parameter("SLICE_BYTES") +
      (task.sum_type() == DType::f64 ? 32 : 16) * ceil_div(call.parameter("SLICE_BYTES"), 128);
  call.require_group(items);
  const std::size_t wave = std::max<std::size_t>(256 / items, 1) * call.info().compute_units;
  return {"mma",
          grids_in_waves(call, task, rows, columns, wave, 512),
          items,
          call.parameter("STAGES") * (rows + columns) * padded_line,
          {{"SPLIT_TF32", flag(task.math == Math::tf32x3)}}};
}

Plan plan_for(const Call& call, const Task& task) {
  if (call.variant() == "plain") return plain_plan(call, task);
  if (call.variant() == "gpu") return tiled_plan(call, task);
  return mma_plan(call, task);
}

// Unaligned f16 is read an element at a time, so an aligned copy pays, where there is room for one.
void add_repack(std::vector<Step>& steps, Call& call, const Task& task, Matrix& operand, std::size_t outers) {
  const std::size_t matrices = operand.batch_stride == 0 ? 1 : task.batch;
  const ulong pitch = round_up(task.k, kPackBytes / sizeof(Half));
  if (is_aligned(operand.pitch, operand.array) ||
      matrices * outers * pitch * sizeof(Half) > most_copy_bytes(call, task))
    return;
  Defines defines = type_defines(task, task.sum_type());
  defines.emplace_back("ALONG_K", flag(operand.along_k));
  const Kernel kernel = call.kernel("repack", "repack", defines);
  const AnyArray from = operand.array;
  operand = {scratch(from.dtype(), {matrices, outers, pitch}), true, pitch,
             matrices == 1 ? 0 : outers * pitch};
  const Range range{.global = matrices * ceil_div(outers, 64) * ceil_div(task.k, 64) * 256, .local = 256};
  steps.emplace_back([=, &call, &task, to = operand.array] {
    call.launch(kernel, range, out(to), in(from), static_cast<uint>(outers), static_cast<uint>(task.k),
                pitch);
  });
}

void add_product(std::vector<Step>& steps, Call& call, const Task& task, const Plan& plan, Grid grid,
                 const Matrix& a, const Matrix& b) {
  Layout& layout = grid.layout;
  std::tie(layout.a_pitch, layout.a_batch_stride, layout.b_pitch, layout.b_batch_stride) =
      std::tie(a.pitch, a.batch_stride, b.pitch, b.batch_stride);
  const AnyArray target = target_of(task, grid);
  Defines defines = type_defines(task, target.dtype());
  defines.insert(defines.end(), plan.defines.begin(), plan.defines.end());
  const bool uses_packs = plan.file != "plain";  // which need not be built twice
  defines.insert(defines.end(), {{"A_ALONG_K", flag(a.along_k)},
                                 {"B_ALONG_K", flag(b.along_k)},
                                 {"A_ALIGNED", flag(uses_packs && is_aligned(a.pitch, a.array))},
                                 {"B_ALIGNED", flag(uses_packs && is_aligned(b.pitch, b.array))},
                                 {"C_ALIGNED", flag(uses_packs && is_aligned(task.n, target))}});
  const Kernel kernel = call.kernel(plan.file, "matmul", defines);
  call.require_group(kernel, plan.items);
  steps.emplace_back([=, &call, &task, &plan] {
    launch_grid(call, task, grid, {kernel, plan.items, plan.local_bytes}, target, a.array, b.array);
  });
  if (layout.splits > 1) steps.push_back(finish(call, task, target, layout.splits, layout.first_row));
}

}  // namespace

AnyArray target_of(const Task& task, const Grid& grid) {
  const Layout& layout = grid.layout;
  if (layout.splits == 1) return task.c;
  return scratch(task.sum_type(), {task.batch, layout.splits, layout.m - layout.first_row, task.n});
}

void launch_grid(Call& call, const Task& task, const Grid& grid, const GridKernel& kernel,
                 const AnyArray& target, const AnyArray& a, const AnyArray& b) {
  const bool in_slabs = grid.layout.splits > 1;
  const double beta = in_slabs ? 0 : task.beta;
  const auto launch_groups = [&](std::size_t begin, std::size_t end) {
    Layout from_here = grid.layout;
    from_here.first_group = static_cast<uint>(begin);
    call.launch(kernel.kernel,
                {.global = (end - begin) * kernel.items,
                 .local = kernel.items,
                 .shared_bytes = call.info().capabilities().builds_cuda ? kernel.local_bytes : 0},
                Argument(target, beta == 0 ? Access::out : Access::inout), in(a), in(b), from_here,
                scalar(task, in_slabs ? 1 : task.alpha), scalar(task, beta));
  };
  const std::size_t wave = std::size_t{4} * std::max(call.info().compute_units, 1U);
  const double rows = grid.layout.m - grid.layout.first_row;
  call.in_steps(grid.groups, wave, std::cref(launch_groups),
                share_of(call, task) * rows / static_cast<double>(task.m));
}

Step finish(Call& call, const Task& task, const AnyArray& slabs, uint splits, std::size_t first_row) {
  const std::size_t sharers =
      splits >= 32 && call.info().max_group_size >= 256 && call.info().type == DeviceType::gpu ? 8 : 1;
  Defines defines = type_defines(task, task.c.dtype());
  defines.emplace_back("SHARERS", std::to_string(sharers));
  const Kernel kernel = call.kernel("finish", "finish", defines);
  const std::size_t items = call.group_size(kernel, 256);
  const ulong first = first_row * task.n;
  const ulong count = task.c.size() - first;
  return [=, &call, &task] {
    call.launch(kernel, {.global = ceil_div(count, items / sharers) * items, .local = items},
                Argument(task.c, task.beta == 0 ? Access::out : Access::inout), in(slabs), first,
                ulong{task.m * task.n - first}, count, splits, scalar(task, task.alpha),
                scalar(task, task.beta));
  };
}

void launch(Call& call, const Task& task) {
  if (task.k == 0) return finish(call, task, AnyArray(), 0, 0)();
  require_short_loops(call, task.k);
  if (call.variant() == "cpu") return launch_on_cores(call, task);
  if (call.variant() == "dmma" || call.variant() == "wgmma") return launch_on_hopper(call, task);
  if (call.variant() == "gpu" && task.is_thin()) return launch_thin(call, task);
  const Plan plan = plan_for(call, task);
  const Layout& stored = plan.grids.front().layout;
  Matrix a{task.a, task.a_along_k, stored.a_pitch, stored.a_batch_stride};
  Matrix b{task.b, task.b_along_k, stored.b_pitch, stored.b_batch_stride};

  std::vector<Step> steps;
  if (plan.file == "mma" && task.a.dtype() == DType::f16) {
    add_repack(steps, call, task, a, task.m);
    add_repack(steps, call, task, b, task.n);
  }
  for (const Grid& grid : plan.grids) add_product(steps, call, task, plan, grid, a, b);
  for (const Step& step : steps) step();
}

}  // namespace polykern::workloads::matmul
