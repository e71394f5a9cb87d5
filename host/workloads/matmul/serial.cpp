#include "host/workloads/matmul/grid.hpp"
#include "host/workloads/matmul/halves.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::matmul {
namespace {

// One row of C. The loop over k is outside that over columns, so that B is read in order. Inlined into
// the parallel loop, it would spill registers.
template <class Input, class Output>
[[gnu::noinline]] void multiply_row(const Task& task, Output* c, const Input* a, const Input* b,
                                    std::size_t matrix, std::size_t row) {
  constexpr bool kHalves = std::is_same_v<Input, Half>;
  using T = std::conditional_t<kHalves, float, Input>;
  const auto value_of = [table = kHalves ? floats_of_halves() : nullptr](Input input) {
    if constexpr (kHalves) {
      return table[input.bits];
    } else {
      return input;
    }
  };
  std::vector<T> sums(task.n);
  for (std::size_t depth = 0; depth < task.k; ++depth) {
    const T factor = value_of(a[task.a_index(matrix, row, depth)]);
    const Input* across = b + task.b_index(matrix, 0, depth);
    const std::size_t stride = task.b_along_k ? task.k : 1;
    for (std::size_t column = 0; column < task.n; ++column)
      sums[column] += factor * value_of(across[column * stride]);
  }
  const auto alpha = static_cast<T>(task.alpha);
  const auto beta = static_cast<T>(task.beta);
  for (std::size_t column = 0; column < task.n; ++column) {
    const T sum = alpha * sums[column];
    c[column] = static_cast<Output>(beta == 0 ? sum : sum + beta * static_cast<T>(c[column]));
  }
}

template <class Input, class Output>
void multiply_rows(Call& call, const Task& task) {
  const auto a = task.a.as<Input>().read();
  const auto b = task.b.as<Input>().read();
  const HostView<Output> c = task.beta == 0 ? overwrite<Output>(task.c) : task.c.as<Output>().write();
  call.in_steps(
      task.batch * task.m, call.info().compute_units,
      [&](std::size_t begin, std::size_t end) {
        call.on_host([&] {
          cpu::parallel_for(end - begin, {}, [&](std::size_t turn) {
            const std::size_t row = begin + turn;
            multiply_row(task, &c[row * task.n], a.data(), b.data(), row / task.m, row % task.m);
          });
        });
      },
      share_of(call, task));
}

}  // namespace

void run_plain(Call& call, const Task& task) {
  if (task.a.dtype() != task.c.dtype()) return multiply_rows<Half, float>(call, task);
  core::visit_type<Half, float, double>(task.a.dtype(), "matmul",
                                        [&]<class T>(T) { multiply_rows<T, T>(call, task); });
}

}  // namespace polykern::workloads::matmul
