#include <bit>

#include "host/workloads/sort/backends.hpp"

namespace polykern::workloads::sort {
namespace {

Kernel kernel_for(Call& call, const Task& task, const std::string& name) {
  const auto flag = [](bool value) { return value ? "1" : "0"; };
  return call.kernel(call.variant(), name,
                     {{"IS_SIGNED", flag(!name_of(task.keys.dtype()).starts_with('u'))},
                      {"DESCENDING", flag(task.descending)},
                      {"INDEXED", flag(task.sorted.indices.has_value())}});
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

void sort_tiles(Call& call, const Task& task) {
  const std::size_t group = call.parameter("GROUP");
  const std::size_t tile = group * call.parameter("KEYS");
  if (group < kDigits || group % 32 != 0 || tile < 8 * group || tile > 65536)
    throw UnsupportedError(
        "GROUP must be a multiple of 32 from 256, KEYS from 8, and their product at most 65536");
  if (task.count() > UINT32_MAX - tile) {
    throw UnsupportedError(fmt::format("the variant {} sorts up to {} keys, not {}", call.variant(),
                                       UINT32_MAX - tile, task.count()));
  }
  const std::size_t staged =
      tile * (std::max<std::size_t>(size_of(task.keys.dtype()), 4) + (task.sorted.indices ? 2 : 0));
  call.require_group(group, staged + group * 32 + (call.variant() == "warp" ? 1536 : 3584));
  const auto count = static_cast<std::uint32_t>(task.count());
  const auto tiles = static_cast<std::uint32_t>(ceil_div(count, tile));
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
  call.variant() == "cpu" ? sort_blocks(call, task) : sort_tiles(call, task);
}

}  // namespace polykern::workloads::sort
