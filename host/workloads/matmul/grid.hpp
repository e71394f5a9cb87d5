#pragma once

#include <algorithm>
#include <cstdint>

#include "host/workloads/matmul/backends.hpp"

namespace polykern::workloads::matmul {

using uint = std::uint32_t;
using ulong = std::uint64_t;
using std::min;
#define INLINE inline
#include "kernels_cl/matmul/layout.h"
#undef INLINE

/// A product divided among work-groups: tiles of C, and for too few tiles, ranges of k.
struct Grid {
  Layout layout;
  std::size_t groups;
};

/// Splits k, into ranges of at least `least_depth`, if there would otherwise be under half of
/// `wanted_groups`.
Grid grid_for(const Task& task, std::size_t tile_rows, std::size_t tile_columns, std::size_t wanted_groups,
              std::size_t least_depth, std::size_t first_row = 0);

/// As `grid_for`, on a GPU that runs `wave` work-groups at a time. Rows that would leave most of it idle in a
/// last wave get a grid of their own, split along k to fill it.
std::vector<Grid> grids_in_waves(const Call& call, const Task& task, std::size_t tile_rows,
                                 std::size_t tile_columns, std::size_t wave, std::size_t least_depth);

/// Scratch is not in the job's scratch_bytes, so it is kept far below the memory limit. Partial sums and two
/// copies come to at most 64 MiB, or a quarter of the operands.
std::size_t most_partial_bytes(const Call& call);
std::size_t most_copy_bytes(const Call& call, const Task& task);

/// The part of the call's work that a task is, for Call::in_steps.
inline double share_of(const Call& call, const Task& task) {
  return task.operations() / std::max(call.operations(), 1.0);
}

}  // namespace polykern::workloads::matmul
