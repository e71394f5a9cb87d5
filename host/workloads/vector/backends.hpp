#pragma once

#include <cstdint>

#include "host/workloads/builtin.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::workloads::vector {

inline const Routine& routine() {
  static const Routine& found = builtin_routine("vector");
  return found;
}

/// In the order of kernels_cl/vector/operations.h.
enum class Operation { add, saxpy, sum, dot, min, max };

/// Reductions give one partial result for each chunk, so the answer does not depend on how a job was divided.
constexpr std::size_t kChunk = 16384;

/// One piece. For a reduction, `result` has an element for each chunk: of x's type, or i64 for integers.
struct Task {
  Operation operation;
  double alpha;
  const AnyArray& result;
  const AnyArray& x;
  const AnyArray& y;

  bool reduces() const { return operation >= Operation::sum; }
};

template <class T>
using Partial = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;

template <class Action>
void visit_element_type(DType type, Action&& action) {
  core::visit_type<float, double, std::int32_t, std::int64_t>(type, "a vector operation", action);
}

/// Whether a result is so large that non-temporal stores are quicker.
inline bool outgrows_cache(const Call& call, const Task& task) {
  return 3 * task.x.size_bytes() > call.info().cache_bytes;
}

void launch(Call& call, const Task& task);
void run_simd(Call& call, const Task& task);
/// The definition: on one thread for `serial`, and as a parallel loop for `openmp`.
void run_plain(Call& call, const Task& task);

}  // namespace polykern::workloads::vector
