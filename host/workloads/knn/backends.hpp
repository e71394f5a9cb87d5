#pragma once

#include <polykern/knn.hpp>

#include "host/workloads/builtin.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::workloads::knn {

inline const Routine& routine() {
  static const Routine& found = builtin_routine("knn");
  return found;
}

/// References that the variants for CPUs visit consecutively: RUN of kernels_cl/knn/blocks.h.
constexpr std::size_t kRun = 16;

/// The largest k of the variant `gpu`, whose candidate lists must fit in any GPU's local memory.
constexpr std::size_t kFew = 256;
inline bool suits_gpu_variant(std::size_t k, Metric metric) {
  return metric == Metric::euclidean && k <= kFew;
}

/// Each query's nearest among some of the references, as (queries, k), nearest first.
struct Found {
  AnyArray indices;
  AnyArray distances;
};

struct Search {
  std::size_t k;
  Metric metric;
  double largest;  ///< Of Magnitudes.
};

struct Task : Search {
  Found found;
  AnyArray references;
  AnyArray queries;
  std::size_t count;  ///< Of references.
  std::size_t dimensions;
  bool finished;  ///< If false, the distances are left as the keys of kernels_cl/knn/metric.h, for merging.
  std::size_t batch = 1;  ///< The most queries whose keys a GPU holds at once.

  std::size_t query_count() const { return found.indices.size() / k; }
};

template <class Action>
void visit_real_type(DType type, Action&& action) {
  core::visit_type<float, double>(type, "knn", action);
}

/// Calls `action` with an instance of `Functions<T, metric>`, the metric as kernels_cl/knn/metric.h numbers
/// it.
template <template <class, int> class Functions, class Action>
void visit_search(DType type, Metric metric, Action&& action) {
  visit_real_type(type, [&]<class T>(T) {
    if (metric == Metric::euclidean) action(Functions<T, 0>());
    if (metric == Metric::cosine) action(Functions<T, 1>());
    if (metric == Metric::dot) action(Functions<T, 2>());
  });
}

inline const std::vector<std::string>& metric_names() {
  static const auto& names = *new std::vector<std::string>{"euclidean", "cosine", "dot"};
  return names;
}

inline const std::string& metric_name(Metric metric) {
  return metric_names()[static_cast<std::size_t>(metric)];
}

/// What the choice of variant and its tuning depend on, beside the type.
std::vector<std::string> traits_for(DType type, const Shape& references, std::size_t queries, std::size_t k,
                                    Metric metric);
Job job_for(const Task& task);
/// Shares the queries among the team. Every member must have room for the references.
void search_whole(const Team& team, const Task& task, const CallOptions& options);

/// A stride that visits each of `count` places once, and spreads every run of visits evenly over them.
std::size_t scattering_stride(std::size_t count);
/// How many queries the variant `gpu` takes at a time, and the length of their candidate lists.
std::size_t batch_size(std::size_t k);
std::size_t list_length(std::size_t k);

/// Among how many cores the variants for CPUs divide the references, for blocks of `width` queries.
std::size_t parts_for(const Call& call, const Task& task, std::size_t width);
/// Where those parts keep their neighbours. One part keeps them in the task's outputs.
Found heaps_for(const Task& task, std::size_t parts);
/// How many references the variant `tensor` finds exact keys for.
std::size_t filter_candidates(std::size_t k);
/// The scratch memory of `matrix` and `tensor` for each query of a batch.
std::size_t matrix_bytes_per_query(const Task& task);

inline std::uint32_t narrow(std::size_t value) { return static_cast<std::uint32_t>(value); }
inline Defines::value_type metric_macro(Metric metric) {
  return {"METRIC", std::to_string(static_cast<int>(metric))};
}
/// A work-item for each of `count`, and up to a work-group more.
Range covering(const Call& call, const Kernel& kernel, std::size_t count);

void launch(Call& call, const Task& task);
void search_by_matrix(Call& call, const Task& task);
void run_simd(Call& call, const Task& task);
/// The definition: on one thread for `serial`, and as a parallel loop for `openmp`.
void run_plain(Call& call, const Task& task);

}  // namespace polykern::workloads::knn
