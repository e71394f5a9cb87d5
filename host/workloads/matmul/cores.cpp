#include "host/workloads/matmul/cores.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

namespace polykern::workloads::matmul {
namespace {

// The widest strip of any instruction set.
constexpr std::size_t kWidestStripBytes = 256;
// A block indexes its working space with 32 bits.
constexpr std::size_t kMostDepth = std::size_t{1} << 24;
// Taller blocks would save nothing, and make a step long.
constexpr std::size_t kMostRows = 2048;
constexpr std::size_t kMostSlabBytes = std::size_t{16} << 20;
// What stays in the L1 cache beside a stream.
constexpr std::size_t kFirstLevelBytes = 16384;
// Rows a multiple of this apart share a few cache sets, and evict each other.
constexpr std::size_t kCollidingBytes = 1024;
// A copy pays if more rows or columns than these use it.
constexpr std::size_t kRowsToPack = 48;
constexpr std::size_t kRowsToPackColliding = 12;
constexpr std::size_t kColumnsToCopy = 64;
// How many rows of an operand the hardware prefetches at once.
constexpr std::size_t kStreams = 32;
// An operand larger than this that so few rows or columns use is read no faster than memory delivers it.
constexpr std::size_t kLastLevelBytes = std::size_t{8} << 20;
constexpr std::size_t kMostUsesBoundByMemory = 16;
constexpr std::size_t kMostDotColumns = 48;
constexpr std::size_t kDotPassBytes = 8192;
// What it costs to start another thread, through a driver's queue and directly.
constexpr double kQueuedWakeCycles = 20000;
constexpr double kWakeCycles = 12000;
constexpr double kShortCycles = 1e6;

// What the rules below know of a core. Sizes are in elements.
struct Core {
  std::size_t element_bytes;
  std::size_t lanes;
  std::size_t strip;
  std::size_t depth;  // of a pass over a large product
  std::size_t panel;  // what stays in the L2 cache
};

Core core_for(const Call& call, const Task& task, std::size_t vector_bytes) {
  const std::size_t panel_bytes = call.parameter("PANEL_BYTES");
  const std::size_t depth = call.parameter("DEPTH");
  if (panel_bytes == 0 || panel_bytes % kWidestStripBytes != 0 || depth < 64 || depth % 16 != 0) {
    throw UnsupportedError(
        fmt::format("PANEL_BYTES must be a multiple of {}, and DEPTH one of 16 from 64", kWidestStripBytes));
  }
  if (depth > kMostDepth)
    throw InputError(fmt::format("DEPTH is {}, and can be at most {}", depth, kMostDepth));
  const std::size_t element = size_of(task.sum_type());
  const std::size_t lanes = std::max<std::size_t>(vector_bytes / element, 1);
  return {element, lanes, lanes * (vector_bytes == 64 ? 4 : 2), depth, depth * panel_bytes / element};
}

// Equal parts, so that an extent one past a multiple of `most` does not cost a whole part more.
std::size_t equal_part(std::size_t extent, std::size_t most, std::size_t grain) {
  return extent <= most ? extent : std::min(most, round_up(ceil_div(extent, ceil_div(extent, most)), grain));
}

// A method, with the largest block that suits it, and what its sides must be multiples of.
struct Method {
  CpuBlocking largest;
  std::size_t row_grain;
  std::size_t column_grain;
};

Method method_of(const Task& task, uint method, std::size_t rows, std::size_t columns, std::size_t depth,
                 std::size_t row_grain, std::size_t column_grain) {
  const auto whole = [](std::size_t most, std::size_t grain) {
    return static_cast<uint>(std::max<std::size_t>(most / grain, 1) * grain);
  };
  if (task.c.dtype() == DType::f16) {
    columns = std::min(columns, MOST_SUMS / std::min(round_up(task.m, row_grain), std::size_t{256}));
    rows = std::min(rows, MOST_SUMS / std::min<std::size_t>(whole(columns, column_grain), task.n));
  }
  return {{.method = method,
           .rows = whole(rows, row_grain),
           .columns = whole(columns, column_grain),
           .depth = static_cast<uint>(depth),
           .a_along_k = task.a_along_k,
           .b_along_k = task.b_along_k},
          row_grain,
          column_grain};
}

// How many of an operand's rows of `length` a pass reads in place. More of them save updates of C.
std::size_t strided_depth(const Task& task, const Core& core, std::size_t length, std::size_t uses) {
  const bool is_bound_by_memory =
      uses <= kMostUsesBoundByMemory && task.batch * length * task.k * core.element_bytes > kLastLevelBytes;
  return std::clamp(kFirstLevelBytes / core.element_bytes / length,
                    is_bound_by_memory ? kStreams : 2 * kStreams, core.depth);
}

Method by_tiles(const Task& task, const Core& core) {
  const auto collides = [&](std::size_t pitch) { return pitch * core.element_bytes % kCollidingBytes == 0; };
  const bool converts = task.a.dtype() == DType::f16;
  const bool b_is_small = task.n * task.k * core.element_bytes <= kFirstLevelBytes;
  const bool packs_b =
      converts || task.b_along_k || 2 * task.n < core.lanes ||
      (!b_is_small && (task.m > kRowsToPack || (collides(task.n) && task.m > kRowsToPackColliding)));
  const bool copies_a = converts || (!task.a_along_k && (std::min(task.m, task.n) > kColumnsToCopy ||
                                                         (collides(task.m) && task.n > core.strip)));

  const std::size_t width = round_up(task.n, core.strip);
  std::size_t depth = copies_a ? core.depth : std::max(core.depth, core.panel / 2 / width / 16 * 16);
  std::size_t rows = kMostRows;
  // An operand that is read in place across its rows is read a few rows at a time, and C stays in the cache.
  const bool strides_b = !packs_b && !b_is_small;
  const bool strides_a = !copies_a && !task.a_along_k;
  if (strides_b) depth = strided_depth(task, core, task.n, task.m);
  if (strides_a) depth = std::min(depth, strided_depth(task, core, task.m, task.n));
  depth = equal_part(task.k, depth, 8);
  std::size_t columns = core.panel / std::max<std::size_t>(depth, kStreams);
  if (strides_b && depth < task.k) columns = core.panel / 2 / task.m;
  columns = std::max<std::size_t>(columns / core.strip, 1) * core.strip;
  if (strides_a && depth < task.k)
    rows = std::max<std::size_t>(core.panel / 2 / std::min(task.n, columns), BAND_ROWS);
  Method method = method_of(task, BY_TILES, rows, columns, depth,
                            task.n <= core.lanes ? NARROW_TILE_ROWS : TILE_ROWS, 2 * core.lanes);
  method.largest.copies_a = copies_a;
  method.largest.packs_b = packs_b;
  return method;
}

Method method_for(const Task& task, const Core& core) {
  const std::size_t narrow = std::min(task.m, task.n);
  if (task.is_thin() && !task.a_along_k && task.m >= core.lanes)
    return method_of(task, BY_COLUMNS, kFirstLevelBytes / core.element_bytes, 1, task.k,
                     std::max<std::size_t>(2 * core.lanes, 16), 1);
  const bool dots_pay = task.is_thin() ? task.k >= core.lanes
                                       : narrow <= kMostDotColumns &&
                                             task.k >= 4 * core.lanes * std::max<std::size_t>(narrow / 2, 2);
  if (task.a_along_k && task.b_along_k && dots_pay) {
    const std::size_t depth = std::max<std::size_t>(core.panel / 2 / narrow / 16 * 16, 64);
    return method_of(
        task, BY_DOTS, kMostRows, kMostRows,
        equal_part(task.k,
                   std::min<std::size_t>(depth, task.is_thin() ? depth : kDotPassBytes / core.element_bytes),
                   16),
        task.is_thin() ? THIN_DOT_ROWS : DOT_ROWS, task.is_thin() ? 1 : DOT_COLUMNS);
  }
  return by_tiles(task, core);
}

// One way to divide a product, and the cycles that it would take.
struct Cut {
  std::size_t rows;
  std::size_t columns;
  std::size_t splits;
  double cycles;
};

}  // namespace

CorePlan plan_for_cores(const Call& call, const Task& task, std::size_t vector_bytes) {
  const Core core = core_for(call, task, vector_bytes);
  const Method method = method_for(task, core);
  const bool is_queued = call.info().capabilities().is_asynchronous;
  const double wake_cycles = is_queued ? kQueuedWakeCycles : kWakeCycles;

  // Two vector multiply-adds a cycle, and a few cycles to bring each vector of an operand to the core.
  const auto cycles_of = [&](std::size_t rows, std::size_t columns, std::size_t depth) {
    const auto [m, n, k] =
        std::tuple<double, double, double>(std::min(rows, task.m), std::min(columns, task.n), depth);
    return (m * n * k / 2 + 2 * (m * k + n * k + m * n)) / static_cast<double>(core.lanes);
  };
  const double in_all = static_cast<double>(task.batch) * cycles_of(task.m, task.n, task.k);
  const auto threads = static_cast<std::size_t>(
      std::clamp<double>(in_all / wake_cycles, 1, std::max(call.info().compute_units, 1U)));
  const std::size_t c_size = task.batch * task.m * task.n;
  const std::size_t slab_room = std::min(kMostSlabBytes, call.device().memory_limit() / 64);

  Cut best{.cycles = HUGE_VAL};
  const auto consider = [&](std::size_t down, std::size_t across, bool splits_k) {
    const std::size_t rows = round_up(ceil_div(task.m, down), method.row_grain);
    const std::size_t columns = round_up(ceil_div(task.n, across), method.column_grain);
    const std::size_t blocks = task.batch * ceil_div(task.m, rows) * ceil_div(task.n, columns);
    const std::size_t splits =
        splits_k ? std::min({threads / blocks, task.k / 256, slab_room / core.element_bytes / c_size}) : 1;
    if (splits_k && splits < 2) return;
    double cycles = static_cast<double>(ceil_div(blocks * splits, threads)) *
                    cycles_of(rows, columns, ceil_div(task.k, splits));
    if (splits_k)
      cycles +=
          (is_queued ? 2 * wake_cycles : 0) + (is_queued ? 4.0 : 1.0) * static_cast<double>(splits * c_size);
    if (cycles < best.cycles) best = {rows, columns, splits, cycles};
  };
  const std::size_t least_down = ceil_div(task.m, method.largest.rows);
  const std::size_t least_across = ceil_div(task.n, method.largest.columns);
  for (std::size_t down = least_down; down < least_down + threads; ++down) {
    consider(down, least_across, false);
    if (threads == 1) break;
    consider(down, least_across, true);
    const std::size_t stacked = task.batch * down;
    consider(down, ceil_div(round_up(stacked * least_across, threads), stacked), false);
  }

  CpuBlocking blocking = method.largest;
  blocking.rows = static_cast<uint>(best.rows);
  blocking.columns = static_cast<uint>(best.columns);
  const std::size_t blocks = task.batch * ceil_div(task.m, best.rows) * ceil_div(task.n, best.columns);
  const Grid grid = grid_for(task, best.rows, best.columns, blocks * best.splits, 1);
  return {grid, blocking, threads, in_all < kShortCycles};
}

}  // namespace polykern::workloads::matmul
