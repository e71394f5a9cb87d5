#include "host/workloads/matmul/grid.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::matmul {
namespace {

// One row of C. The loop over k is outside that over columns, so that B is read in order. Inlined into
// the parallel loop, it would spill registers.
template <class T>
[[gnu::noinline]] void multiply_row(const Task& task, T* c, const T* a, const T* b, std::size_t matrix,
                                    std::size_t row) {
  std::vector<T> sums(task.n);
  for (std::size_t depth = 0; depth < task.k; ++depth) {
    const T factor = a[task.a_index(matrix, row, depth)];
    const T* across = b + task.b_index(matrix, 0, depth);
    const std::size_t stride = task.b_along_k ? task.k : 1;
    for (std::size_t column = 0; column < task.n; ++column) sums[column] += factor * across[column * stride];
  }
  const auto alpha = static_cast<T>(task.alpha);
  const auto beta = static_cast<T>(task.beta);
  for (std::size_t column = 0; column < task.n; ++column)
    c[column] = beta == 0 ? alpha * sums[column] : alpha * sums[column] + beta * c[column];
}

}  // namespace

void run_plain(Call& call, const Task& task) {
  core::visit_type<float, double>(task.a.dtype(), "matmul", [&]<class T>(T) {
    const auto a = task.a.as<T>().read();
    const auto b = task.b.as<T>().read();
    const HostView<T> c = task.beta == 0 ? overwrite<T>(task.c) : task.c.as<T>().write();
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
  });
}

}  // namespace polykern::workloads::matmul
