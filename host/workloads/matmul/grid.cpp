#include "host/workloads/matmul/grid.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"

namespace polykern::workloads::matmul {
namespace {

// Splits start on a multiple of every kernel's slice.
constexpr std::size_t kSplitAlignment = 64;

}  // namespace

Grid grid_for(const Task& task, std::size_t tile_rows, std::size_t tile_columns, std::size_t wanted_groups,
              std::size_t least_depth, std::size_t first_row) {
  const std::size_t tiles =
      task.batch * ceil_div(task.m - first_row, tile_rows) * ceil_div(task.n, tile_columns);
  const std::size_t wanted_splits =
      std::max<std::size_t>(std::min(wanted_groups / tiles, task.k / least_depth), 1);
  const std::size_t depth = round_up(ceil_div(task.k, wanted_splits), kSplitAlignment);
  const std::size_t splits = ceil_div(task.k, depth);
  if (tiles * splits > INT32_MAX)
    throw UnsupportedError(
        fmt::format("this product has {} tiles, and the limit is {}", tiles * splits, INT32_MAX));
  const Layout layout{.a_batch_stride = task.a_is_batch ? task.m * task.k : 0,
                      .b_batch_stride = task.b_is_batch ? task.n * task.k : 0,
                      .a_pitch = task.a_pitch(),
                      .b_pitch = task.b_pitch(),
                      .m = static_cast<uint>(task.m),
                      .n = static_cast<uint>(task.n),
                      .k = static_cast<uint>(task.k),
                      .first_row = static_cast<uint>(first_row),
                      .splits = static_cast<uint>(splits),
                      .split_depth = static_cast<uint>(depth),
                      .first_group = 0,
                      .k_items = 1};
  return {layout, tiles * splits};
}

std::vector<Grid> grids_in_waves(const Call& call, const Task& task, std::size_t tile_rows,
                                 std::size_t tile_columns, std::size_t wave, std::size_t least_depth) {
  const std::size_t tile_bytes = tile_rows * tile_columns * size_of(task.sum_type());
  const std::size_t wanted = std::min(wave, most_partial_bytes(call) / 2 / tile_bytes);
  const Grid whole = grid_for(task, tile_rows, tile_columns, wanted, least_depth);
  if (task.batch != 1 || wave == 0 || whole.groups <= wave || whole.groups % wave == 0) return {whole};
  const std::size_t rows_in_waves = whole.groups / wave * wave / ceil_div(task.n, tile_columns) * tile_rows;
  const Grid rest = grid_for(task, tile_rows, tile_columns, wanted, least_depth, rows_in_waves);
  if (rows_in_waves == 0 || rest.layout.splits == 1) return {whole};
  Grid most = whole;
  most.layout.m = static_cast<uint>(rows_in_waves);
  most.groups = whole.groups - rest.groups / rest.layout.splits;
  return {most, rest};
}

std::size_t most_partial_bytes(const Call& call) {
  return std::min<std::size_t>(call.device().memory_limit() / 32, 64 * core::kMiB);
}

std::size_t most_copy_bytes(const Call& call, const Task& task) {
  const std::size_t operands = task.a.size_bytes() + task.b.size_bytes() + task.c.size_bytes();
  const std::size_t allowed = std::max<std::size_t>(operands / 4, 64 * core::kMiB) - 32 * core::kMiB;
  return std::min<std::size_t>(call.device().memory_limit() / 32, allowed / 2);
}

}  // namespace polykern::workloads::matmul
