#include <fmt/core.h>

#include <array>
#include <limits>
#include <polykern/vector.hpp>

#include "host/workloads/vector/definition.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace {

using workloads::vector::kChunk;
using workloads::vector::Operation;
using workloads::vector::Task;

const char* name_of(Operation operation) {
  constexpr std::array kNames{"add", "saxpy", "sum", "dot", "min", "max"};
  return kNames.at(static_cast<std::size_t>(operation));
}

void require_alike(Operation operation, const AnyArray& first, const AnyArray& second) {
  if (first.shape() != second.shape()) {
    throw InputError(fmt::format("{} needs arrays of one shape, not {} and {}", name_of(operation),
                                 core::describe(first.shape()), core::describe(second.shape())));
  }
  if (first.dtype() != second.dtype()) {
    throw InputError(fmt::format("{} needs arrays of one type, not {} and {}", name_of(operation),
                                 name_of(first.dtype()), name_of(second.dtype())));
  }
}

void run(const Team& team, const Task& task, const CallOptions& options) {
  Job job{.type = task.x.dtype(),
          .traits = {name_of(task.operation)},
          .operations = static_cast<double>(task.x.size()),
          .units = ceil_div(task.x.size(), kChunk),
          .ragged = true};
  job.operands.reserve(3);
  job.operands.emplace_back(task.result, Access::out, task.reduces() ? 1 : kChunk);
  job.operands.emplace_back(task.x, Access::in, kChunk);
  const bool has_y = task.operation <= Operation::saxpy || task.operation == Operation::dot;
  if (has_y) job.operands.emplace_back(task.y, Access::in, kChunk);
  workloads::vector::routine().run(team, job, options, [&](Call& call, const Piece& piece) {
    const Task part{task.operation, task.alpha, piece[0], piece[1], piece.arrays.back()};
    if (call.info().runs_kernels()) return workloads::vector::launch(call, part);
    call.variant() == "plain" ? workloads::vector::run_plain(call, part)
                              : workloads::vector::run_simd(call, part);
  });
}

void map(const Team& team, const Task& task, const CallOptions& options) {
  require_alike(task.operation, task.x, task.y);
  require_alike(task.operation, task.x, task.result);
  workloads::vector::visit_element_type(task.x.dtype(), [&]<class T>(T) {
    const auto lowest = static_cast<double>(std::numeric_limits<T>::lowest());
    if (std::is_integral_v<T> &&
        !(task.alpha == std::trunc(task.alpha) && task.alpha >= lowest && task.alpha < -lowest)) {
      throw InputError(fmt::format("alpha is {}, which is not an {}: convert the arrays to f64", task.alpha,
                                   name_of(dtype_of<T>)));
    }
  });
  for (const AnyArray* input : {&task.x, &task.y}) {
    if (!overlap(task.result, *input) || same_array(task.result, *input)) continue;
    throw InputError(
        fmt::format("the result of {} borrows memory that an input borrows too: pass the same array for both",
                    name_of(task.operation)));
  }
  run(team, task, options);
}

// Pairwise, by folding the upper half onto the lower.
template <class T>
T fold_in_place(Operation operation, std::span<T> values) {
  for (std::size_t count = values.size(); count > 1;) {
    const std::size_t pairs = count / 2;
    count -= pairs;
    if (operation >= Operation::min) {
      for (std::size_t i = 0; i < pairs; ++i)
        values[i] = workloads::vector::combined(operation, values[i], values[count + i]);
      continue;
    }
#pragma omp simd
    for (std::size_t i = 0; i < pairs; ++i)
      values[i] = workloads::vector::combined(Operation::sum, values[i], values[count + i]);
  }
  return values.empty() ? 0 : values[0];
}

Scalar fold(const Team& team, Operation operation, const AnyArray& x, const AnyArray& y,
            const CallOptions& options) {
  require_alike(operation, x, y);
  if (x.size() == 0 && operation >= Operation::min)
    throw InputError(fmt::format("an empty array has no {}", name_of(operation)));
  const os::DefaultFloatMode mode;
  Scalar value;
  workloads::vector::visit_element_type(x.dtype(), [&]<class T>(T) {
    const auto partials = reply<workloads::vector::Partial<T>>(ceil_div(x.size(), kChunk));
    run(team, {operation, 0, partials, x, y}, options);
    const auto chunks = partials.write();
    const double seconds =
        core::seconds_of([&] { value = static_cast<Total<T>>(fold_in_place(operation, std::span(chunks))); });
    if (options.report == nullptr) return;
    options.report->kernel_seconds += seconds;  // the last fold is part of the work, wherever it runs
    options.report->total_seconds += seconds;
  });
  return value;
}

}  // namespace

void add_into(const Team& team, const AnyArray& sum, const AnyArray& a, const AnyArray& b,
              const CallOptions& options) {
  map(team, {Operation::add, 1, sum, a, b}, options);
}

void saxpy_into(const Team& team, const AnyArray& result, double alpha, const AnyArray& x, const AnyArray& y,
                const CallOptions& options) {
  map(team, {Operation::saxpy, alpha, result, x, y}, options);
}

Scalar reduce(const Team& team, Reduction reduction, const AnyArray& x, const CallOptions& options) {
  constexpr std::array kOperations{Operation::sum, Operation::min, Operation::max};
  return fold(team, kOperations.at(static_cast<std::size_t>(reduction)), x, x, options);
}

Scalar dot(const Team& team, const AnyArray& x, const AnyArray& y, const CallOptions& options) {
  return fold(team, Operation::dot, x, y, options);
}

}  // namespace polykern
