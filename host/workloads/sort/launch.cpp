#include <bit>

#include "host/workloads/gpu_limits.hpp"
#include "host/workloads/sort/backends.hpp"

namespace polykern::workloads::sort {
namespace {

Kernel kernel_for(Call& call, const Task& task, const std::string& name, std::string_view file = {},
                  Defines defines = {}) {
  std::ranges::move(defines_of(task), std::back_inserter(defines));
  return call.kernel(file.empty() ? call.variant() : file, name, defines);
}

// PASS_ARRAYS of kernels_cl/sort/pass.h, and then the kernel's own arguments.
void launch_pass(Call& call, const Kernel& kernel, const Range& range, const Columns& to, const Columns& from,
                 std::initializer_list<Argument> rest) {
  std::vector<Argument> arguments{out(to.keys), in(from.keys)};
  if (to.indices) {
    arguments.push_back(out(*to.indices));
    arguments.push_back(same_array(*to.indices, *from.indices) ? out(*from.indices) : in(*from.indices));
  }
  arguments.insert(arguments.end(), rest);
  call.launch_list(kernel, range, arguments);
}

void merge_runs(Call& call, const Task& task) {
  const Kernel merge = kernel_for(call, task, "merge");
  const std::uint64_t count = task.count();
  const std::size_t group = call.group_size(merge, 256);
  const std::size_t passes = round_up(std::bit_width(std::max<std::uint64_t>(count - 1, 1)), 2);
  in_passes(call, task, passes, [&](std::size_t pass, const Columns& to, const Columns& from) {
    launch_pass(call, merge, {.global = round_up(count, group), .local = group}, to, from,
                {count, std::uint64_t{1} << pass});
  });
}

void sort_blocks(Call& call, const Task& task) {
  const Kernel count_digits = kernel_for(call, task, "count_digits");
  const Kernel scatter = kernel_for(call, task, "scatter");
  const std::uint64_t count = task.count();
  const Range range{.global = blocks_for(call, task), .local = 1};
  const AnyArray counts = scratch(DType::u64, {range.global[0], kDigits});
  in_passes(call, task, task.radix_passes(), [&](std::size_t pass, const Columns& to, const Columns& from) {
    const auto shift = static_cast<std::uint32_t>(8 * pass);
    call.launch(count_digits, range, out(counts), in(from.keys), count, shift);
    launch_pass(call, scatter, range, to, from, {in(counts), count, shift});
  });
}

Argument indices_of(const Task& task) {
  return task.sorted.indices ? out(*task.sorted.indices) : null_pointer();
}

// The tiles of kernels_cl/sort/ranking.h.
struct Tiling {
  std::size_t group;
  std::size_t keys_per_item;
  std::size_t index_bytes;  ///< In local memory.

  std::size_t tile() const { return group * keys_per_item; }
  std::size_t local_bytes(const Task& task) const {
    const std::size_t key_bytes = std::max<std::size_t>(size_of(task.keys.dtype()), 4);
    return tile() * (key_bytes + (task.sorted.indices ? index_bytes : 0)) + group * 32 + 3584;
  }
};

Tiling tuned_tiling(const Call& call, const Task& task, std::size_t index_bytes, std::size_t most_keys) {
  const Tiling tiling{call.parameter("GROUP"), call.parameter("KEYS"), index_bytes};
  if (tiling.group < kDigits || tiling.group % 32 != 0 || tiling.keys_per_item < 8 || tiling.tile() > 65536)
    throw UnsupportedError(
        "GROUP must be a multiple of 32 from 256, KEYS from 8, and their product at most 65536");
  if (task.count() > most_keys - tiling.tile()) {
    throw UnsupportedError(fmt::format("the variant {} sorts up to {} keys, not {}", call.variant(),
                                       most_keys - tiling.tile(), task.count()));
  }
  const std::size_t bytes = tiling.local_bytes(task);
  call.require_group(tiling.group, bytes <= usable_local_bytes(call.info()) ? 0 : bytes);
  return tiling;
}

// Few keys take one launch. Returns false if they are too many.
bool sort_in_one_tile(Call& call, const Task& task) {
  const bool has_warps = call.variant() != "gpu";
  Tiling tiling = has_warps ? Tiling{512, size_of(task.keys.dtype()) == 8 ? 8U : 16U, 2} : Tiling{256, 8, 2};
  // Past 48 KiB, CUDA too needs more: a driver as new as its compiler, which older cards often lack.
  if (nvidia_architecture(call.info()) != 90 && tiling.local_bytes(task) > 48 * core::kKiB)
    tiling.group = 256;
  if (task.count() > tiling.tile() || tiling.group > call.info().max_group_size ||
      tiling.local_bytes(task) > assured_local_bytes(call.info()))
    return false;
  const Kernel kernel =
      kernel_for(call, task, "sort_tile", "one_tile",
                 with_register_defines(call.info(), {{"CREW_IS_WARP", has_warps ? "1" : "0"},
                                                     {"GROUP", std::to_string(tiling.group)},
                                                     {"KEYS", std::to_string(tiling.keys_per_item)}}));
  call.require_group(kernel, tiling.group);
  call.launch(kernel, {.global = tiling.group, .local = tiling.group}, out(task.sorted.keys), in(task.keys),
              indices_of(task), static_cast<std::uint32_t>(task.count()));
  return true;
}

void sort_chained(Call& call, const Task& task) {
  const Tiling tiling = tuned_tiling(call, task, 4, std::size_t{1} << 30);
  const Kernel clear_board = kernel_for(call, task, "clear_board");
  const Kernel count_all_digits = kernel_for(call, task, "count_all_digits");
  const Kernel scatter = kernel_for(call, task, "scatter");
  call.require_group(scatter, tiling.group);

  const auto count = static_cast<std::uint32_t>(task.count());
  const std::size_t tiles = ceil_div(count, tiling.tile());
  const AnyArray board = scratch(DType::u32, {task.radix_passes() + 1 + tiles, kDigits});
  const std::size_t counters = std::min<std::size_t>(tiles, 8 * std::size_t{call.info().compute_units});
  call.launch(clear_board, {.global = board.size(), .local = kDigits}, out(board));
  call.launch(count_all_digits, {.global = counters * kDigits, .local = kDigits}, inout(board), in(task.keys),
              count);
  const std::size_t passes = task.radix_passes();
  // Work-groups that wait for their pass would crowd those that work, if there were many.
  const bool all_passes = passes > 1 && passes * tiles <= 2 * std::size_t{call.info().compute_units};
  const auto launch_passes = [&](const AnyArray& keys, const Argument& spare, const Argument& spare_indices) {
    for (std::size_t launched = 0; launched < (all_passes ? 1 : passes); ++launched) {
      call.launch(scatter,
                  {.global = (all_passes ? passes : 1) * tiles * tiling.group, .local = tiling.group},
                  out(task.sorted.keys), spare, in(keys), indices_of(task), spare_indices, inout(board),
                  count, int{all_passes});
    }
  };
  if (passes == 1) {
    return in_passes(call, task, 1, [&](std::size_t, const Columns&, const Columns& from) {
      launch_passes(from.keys, null_pointer(), null_pointer());
    });
  }
  launch_passes(task.keys, out(scratch(task.keys.dtype(), {count})),
                task.sorted.indices ? out(scratch(DType::u32, {count})) : null_pointer());
}

void sort_tiles(Call& call, const Task& task) {
  const Tiling tiling = tuned_tiling(call, task, 2, UINT32_MAX);
  const std::size_t group = tiling.group;
  const auto count = static_cast<std::uint32_t>(task.count());
  const auto tiles = static_cast<std::uint32_t>(ceil_div(count, tiling.tile()));
  const bool has_few_tiles = tiles <= 8;
  const Kernel count_digits = kernel_for(call, task, "count_digits");
  const Kernel sum_counts = kernel_for(call, task, has_few_tiles ? "sum_few_counts" : "sum_counts");
  const Kernel scatter = kernel_for(call, task, "scatter");
  call.require_group(sum_counts, kDigits);
  call.require_group(scatter, group);

  const Range range{.global = tiles * group, .local = group};
  const AnyArray counts = scratch(DType::u32, {kDigits * (tiles + 1)});
  in_passes(call, task, task.radix_passes(), [&](std::size_t pass, const Columns& to, const Columns& from) {
    const auto shift = static_cast<std::uint32_t>(8 * pass);
    call.launch(count_digits, range, out(counts), in(from.keys), count, shift);
    call.launch(sum_counts, {.global = kDigits * (has_few_tiles ? 1 : kDigits), .local = kDigits},
                inout(counts), tiles);
    launch_pass(call, scatter, range, to, from, {in(counts), count, shift});
  });
}

}  // namespace

void launch(Call& call, const Task& task) {
  require_short_loops(call, std::bit_width(task.count()));
  if (call.variant() == "plain") return merge_runs(call, task);
  if (call.variant() == "cpu") return sort_blocks(call, task);
  if (sort_in_one_tile(call, task)) return;
  call.variant() == "chained" ? sort_chained(call, task) : sort_tiles(call, task);
}

}  // namespace polykern::workloads::sort
