#pragma once

#include "host/workloads/matmul/grid.hpp"

// What the launches of every variant share.
namespace polykern::workloads::matmul {

/// A launch whose kernel is built. All are built before any is queued, so that a failure can still fall back.
using Step = std::function<void()>;

inline const char* flag(bool value) { return value ? "1" : "0"; }

inline Argument scalar(const Task& task, double value) {
  return task.sum_type() == DType::f64 ? Argument(value) : Argument(static_cast<float>(value));
}

inline Defines type_defines(const Task& task, DType output) {
  return {{"HALF_INPUTS", flag(task.a.dtype() == DType::f16)}, {"HALF_OUTPUT", flag(output == DType::f16)}};
}

/// A kernel that takes PRODUCT_PARAMETERS, and the size of its work-groups.
struct GridKernel {
  const Kernel& kernel;
  std::size_t items;
  std::size_t local_bytes = 0;
};

/// What a grid writes: C, or new slabs if it splits k.
AnyArray target_of(const Task& task, const Grid& grid);

void launch_grid(Call& call, const Task& task, const Grid& grid, const GridKernel& kernel,
                 const AnyArray& target, const AnyArray& a, const AnyArray& b);

/// Runs the variant `gpu` on a matrix times a vector.
void launch_thin(Call& call, const Task& task);

/// Runs the variants `dmma` and `wgmma`.
void launch_on_hopper(Call& call, const Task& task);

/// Adds slabs of partial sums into C, from `first_row` down.
Step finish(Call& call, const Task& task, const AnyArray& slabs, uint splits, std::size_t first_row);

}  // namespace polykern::workloads::matmul
