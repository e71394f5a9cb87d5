#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/workloads/matmul/grid.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::product {
namespace {

using core::ceil_div;
using dispatch::Call;

constexpr std::size_t kPackBytes = 16;
// Mesa's software device silently ends an item's loops after about 65,535 rounds in all.
constexpr std::size_t kMostRoundsOnLlvmpipe = 30000;

// One variant's kernel, and how a product is cut for it.
struct Launch {
  std::string file;
  Grid grid;
  std::size_t items;  // in a group
  std::size_t local_bytes = 0;
  source::Defines defines;
};

const char* flag(bool value) { return value ? "1" : "0"; }

bool is_aligned(std::size_t pitch, const AnyArray& array) {
  return pitch * size_of(array.dtype()) % kPackBytes == 0;
}

Argument scalar(const Task& task, double value) {
  return task.sum_type() == DType::f64 ? Argument(value) : Argument(static_cast<float>(value));
}

source::Defines type_defines(const Task& task, DType output) {
  return {{"HALF_INPUTS", flag(task.a.dtype() == DType::f16)}, {"HALF_OUTPUT", flag(output == DType::f16)}};
}

Launch plain_launch(const Call& call, const Task& task) {
  const std::size_t items =
      std::min({call.info().max_group_size, call.info().max_group_extents[0], std::size_t{64}});
  return {"plain", grid_for(task, 1, items, 0, 1), items};
}

Launch cpu_launch(const Call& call, const Task& task) {
  return {"cpu", grid_for_cores(call, task), 1, 0, {{"THIN", flag(task.is_thin())}}};
}

Launch thin_launch(const Call& call, const Task& task) {
  constexpr std::size_t kItems = 256;
  const std::size_t row_items = task.k >= 4096 ? 256 : task.k >= 128 ? 32 : 4;
  const std::size_t rows = task.a_along_k ? kItems / row_items : kItems;
  call.require_group(kItems);
  return {"thin",
          grid_for(task, rows, 1, 8 * call.info().compute_units, task.a_along_k ? 8192 : 128),
          kItems,
          0,
          {{"ROW_ITEMS", std::to_string(row_items)}}};
}

Launch tiled_launch(const Call& call, const Task& task) {
  const std::size_t rows = call.parameter("TILE_M");
  const std::size_t columns = call.parameter("TILE_N");
  const std::size_t items =
      rows * columns / std::max<std::size_t>(call.parameter("ITEM_M") * call.parameter("ITEM_N"), 1);
  const std::size_t local_bytes =
      2 * call.parameter("TILE_K") * ((rows + columns) * size_of(task.sum_type()) + 2 * kPackBytes);
  call.require_group(items, local_bytes);
  return {"gpu",
          grid_for(task, rows, columns, call.parameter("GROUPS_PER_UNIT") * call.info().compute_units, 256),
          items, local_bytes};
}

Launch tensor_launch(const Call& call, const Task& task) {
  constexpr std::size_t kLineBytes = 128;
  if (call.variant() == "wgmma")
    return {"wgmma", grid_for(task, 128, 256, call.info().compute_units, 1024), 256,
            4 * (128 + 256) * kLineBytes + 1024};
  const std::size_t rows = call.parameter("TILE_M");
  const std::size_t columns = call.parameter("TILE_N");
  const std::size_t items =
      32 * rows * columns / std::max<std::size_t>(call.parameter("WARP_M") * call.parameter("WARP_N"), 1);
  const std::size_t padded_line = kLineBytes + (task.sum_type() == DType::f64 ? 32 : 16);
  call.require_group(items);
  return {"mma",
          grid_for(task, rows, columns, call.info().compute_units, 512),
          items,
          call.parameter("STAGES") * (rows + columns) * padded_line,
          {{"SPLIT_TF32", flag(task.math == Math::tf32x3)}}};
}

Launch launch_for(const Call& call, const Task& task) {
  if (call.variant() == "plain") return plain_launch(call, task);
  if (call.variant() == "cpu") return cpu_launch(call, task);
  if (call.variant() == "gpu") return task.is_thin() ? thin_launch(call, task) : tiled_launch(call, task);
  return tensor_launch(call, task);
}

// A copy of one operand that the tensor cores can read; see repack.cl.
class Repacking {
 public:
  Repacking(Call& call, const Task& task, AnyArray& operand, std::size_t outers, bool& along_k, ulong& pitch,
            ulong& batch_stride)
      : from_(operand),
        outers_(outers),
        depth_(task.k),
        matrices_(batch_stride == 0 ? 1 : task.batch),
        pitch_(core::round_up(task.k, kPackBytes / size_of(operand.dtype()))),
        to_(dispatch::scratch(operand.dtype(), {matrices_, outers, pitch_})),
        kernel_(build(call, task, along_k)) {
    operand = to_;
    along_k = true;
    pitch = pitch_;
    batch_stride = batch_stride == 0 ? 0 : outers * pitch_;
  }

  void launch(Call& call) const {
    const std::size_t groups = matrices_ * ceil_div(outers_, 64) * ceil_div(depth_, 64);
    call.launch(kernel_, {.global = groups * 256, .local = 256}, out(to_), in(from_),
                static_cast<uint>(outers_), static_cast<uint>(depth_), ulong{pitch_});
  }

 private:
  static Kernel build(Call& call, const Task& task, bool along_k) {
    source::Defines defines = type_defines(task, task.sum_type());
    defines.insert(defines.end(), {{"ALONG_K", flag(along_k)}, {"C_ALIGNED", "0"}});
    return call.kernel("repack", "repack", defines);
  }

  AnyArray from_;
  std::size_t outers_;
  std::size_t depth_;
  std::size_t matrices_;
  std::size_t pitch_;
  AnyArray to_;
  Kernel kernel_;
};

std::vector<Repacking> repack_where_needed(Call& call, Task& task, Layout& layout) {
  const bool is_half = task.a.dtype() == DType::f16;
  const auto needs_it = [&](std::size_t pitch) {
    return call.variant().ends_with("mma") &&
           (is_half ? !is_aligned(pitch, task.a) : call.variant() == "wgmma");
  };
  std::vector<Repacking> repackings;
  if (needs_it(layout.a_pitch))
    repackings.emplace_back(call, task, task.a, task.m, task.a_along_k, layout.a_pitch,
                            layout.a_batch_stride);
  if (needs_it(layout.b_pitch))
    repackings.emplace_back(call, task, task.b, task.n, task.b_along_k, layout.b_pitch,
                            layout.b_batch_stride);
  return repackings;
}

// Adds slabs of partial sums into C; see finish.cl.
class Finishing {
 public:
  Finishing(Call& call, const Task& task, std::size_t splits)
      : sharers_(
            splits >= 32 && call.info().max_group_size >= 256 && call.info().type == DeviceType::gpu ? 8 : 1),
        splits_(splits),
        kernel_(build(call, task)) {}

  void launch(Call& call, const Task& task, const AnyArray& slabs) const {
    const std::size_t items = call.group_size(kernel_, 256);
    const ulong count = task.c.size();
    call.launch(kernel_, {.global = ceil_div(count, items / sharers_) * items, .local = items},
                Argument(task.c, task.beta == 0 ? Access::out : Access::inout), in(slabs),
                ulong{task.m * task.n}, count, static_cast<uint>(splits_), scalar(task, task.alpha),
                scalar(task, task.beta));
  }

 private:
  Kernel build(Call& call, const Task& task) const {
    source::Defines defines = type_defines(task, task.c.dtype());
    defines.emplace_back("SHARERS", std::to_string(sharers_));
    return call.kernel("finish", "finish", defines);
  }

  std::size_t sharers_;
  std::size_t splits_;
  Kernel kernel_;
};

}  // namespace

void launch(Call& call, Task task) {
  if (task.k == 0) return Finishing(call, task, 0).launch(call, task, AnyArray());
  if (core::contains(call.info().name, "llvmpipe") &&
      (call.variant() == "cpu" || task.k > kMostRoundsOnLlvmpipe)) {
    throw UnsupportedError(fmt::format(
        "{} ends a kernel's loops after about 65,535 rounds, too few for this product", call.info().name));
  }
  if (call.variant().ends_with("mma")) require_passed_trial(call, task);
  Launch launch = launch_for(call, task);
  Layout& layout = launch.grid.layout;
  const std::vector<Repacking> repackings = repack_where_needed(call, task, layout);

  // The CPU's kernel keeps its sums in C between passes over k, which an f16 C cannot do.
  std::optional<Finishing> finishing;
  if (layout.splits > 1 || (launch.file == "cpu" && task.c.dtype() == DType::f16))
    finishing.emplace(call, task, layout.splits);
  const AnyArray target =
      finishing ? dispatch::scratch(task.sum_type(), {layout.splits, task.c.size()}) : task.c;
  const double beta = finishing ? 0 : task.beta;

  source::Defines defines = type_defines(task, target.dtype());
  defines.insert(defines.end(), launch.defines.begin(), launch.defines.end());
  const bool uses_packs =
      launch.file != "plain" && launch.file != "cpu";  // the others need not be built twice
  defines.insert(defines.end(), {{"A_ALONG_K", flag(task.a_along_k)},
                                 {"B_ALONG_K", flag(task.b_along_k)},
                                 {"A_ALIGNED", flag(uses_packs && is_aligned(layout.a_pitch, task.a))},
                                 {"B_ALIGNED", flag(uses_packs && is_aligned(layout.b_pitch, task.b))},
                                 {"C_ALIGNED", flag(uses_packs && is_aligned(task.n, target))}});
  const Kernel kernel = call.kernel(launch.file, "matmul", defines);
  if (launch.file == "plain" && call.group_size(kernel, launch.items) != launch.items) {
    launch.items = call.group_size(kernel, launch.items);
    launch.grid = grid_for(task, 1, launch.items, 0, 1);
  }

  for (const Repacking& repacking : repackings) repacking.launch(call);
  const std::size_t wave = call.info().compute_units * (launch.file == "cpu" ? 1 : 4);
  call.in_steps(
      launch.grid.groups, std::max<std::size_t>(wave, 1),
      [&](std::size_t begin, std::size_t end) {
        layout.first_group = static_cast<uint>(begin);
        std::vector<Argument> arguments{Argument(target, beta == 0 ? Access::out : Access::inout),
                                        in(task.a),
                                        in(task.b),
                                        layout,
                                        scalar(task, finishing ? 1 : task.alpha),
                                        scalar(task, beta)};
        if (launch.file == "cpu")
          arguments.insert(arguments.end(), {static_cast<uint>(launch.grid.tile_rows),
                                             static_cast<uint>(launch.grid.tile_columns)});
        call.launch_list(kernel,
                         {.global = (end - begin) * launch.items,
                          .local = launch.items,
                          .shared_bytes = call.info().backend == Backend::cuda ? launch.local_bytes : 0},
                         arguments);
      },
      share_of(call, task));
  if (finishing) finishing->launch(call, task, target);
}

}  // namespace polykern::product
