#pragma once

#include "host/workloads/matmul/grid.hpp"

namespace polykern::workloads::matmul {

#include "kernels_cl/matmul/cpu_blocking.h"

/// A product as kernels_cl/matmul/blocks.h computes it.
struct CorePlan {
  Grid grid;
  CpuBlocking blocking;
  std::size_t threads;  ///< How many have enough to do.
  /// Whether a thread gains more by getting the same blocks in every call, which it may still have in its
  /// cache, than by taking over from a slower one.
  bool is_short;
};

/// Chooses the method, and blocks that fit the caches and keep every core busy to the end. k is not 0.
CorePlan plan_for_cores(const Call& call, const Task& task, std::size_t vector_bytes);

/// Runs the variant `cpu`. k is not 0.
void launch_on_cores(Call& call, const Task& task);

}  // namespace polykern::workloads::matmul
