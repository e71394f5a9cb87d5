#include <queue>

#include "host/workloads/knn/backends.hpp"
#include "host/workloads/knn/definition.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::knn {
namespace {

template <class T, int kMetric>
void search_one(Definition<T, kMetric> metric, const Task& task, const T* references, const T* query,
                std::int64_t* indices, T* distances) {
  std::priority_queue<std::pair<T, std::int64_t>> nearest;
  for (std::size_t index = 0; index < task.count; ++index) {
    const T key = metric.key_between(query, references + index * task.dimensions, task.dimensions);
    if (nearest.size() == task.k && key < nearest.top().first) nearest.pop();
    if (nearest.size() < task.k) nearest.emplace(key, index);
  }
  for (std::size_t rank = task.k; rank-- != 0; nearest.pop()) {
    distances[rank] = task.finished ? metric.result_of(nearest.top().first) : nearest.top().first;
    indices[rank] = nearest.top().second;
  }
}

}  // namespace

void run_plain(Call& call, const Task& task) {
  visit_search<Definition>(
      task.references.dtype(), task.metric, [&]<class T, int kMetric>(Definition<T, kMetric> metric) {
        const auto references = task.references.as<T>().read();
        const auto queries = task.queries.as<T>().read();
        const auto indices = overwrite<std::int64_t>(task.found.indices);
        const auto distances = overwrite<T>(task.found.distances);
        call.in_steps(task.query_count(), call.info().compute_units, [&](std::size_t begin, std::size_t end) {
          call.on_host([&] {
            cpu::parallel_for(end - begin, {}, [&](std::size_t turn) {
              const std::size_t i = begin + turn;
              search_one(metric, task, references.data(), &queries[i * task.dimensions], &indices[i * task.k],
                         &distances[i * task.k]);
            });
          });
        });
      });
}

}  // namespace polykern::workloads::knn
