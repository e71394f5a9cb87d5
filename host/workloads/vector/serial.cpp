#include "host/workloads/vector/definition.hpp"

namespace polykern::workloads::vector {

void run_plain(Call& call, const Task& task) {
  const Operation operation = task.operation;
  visit_element_type(task.x.dtype(), [&]<class T>(T) {
    if (task.reduces()) {
      for_each_chunk<Partial<T>, T>(call, task,
                                    [&](Partial<T>* partial, const T* x, const T* y, std::size_t count) {
                                      *partial = reduced(operation, x, y, count);
                                    });
    } else {
      for_each_chunk<T, T>(
          call, task,
          [&, alpha = static_cast<T>(task.alpha)](T* result, const T* x, const T* y, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) result[i] = mapped(operation, alpha, x[i], y[i]);
          });
    }
  });
}

}  // namespace polykern::workloads::vector
