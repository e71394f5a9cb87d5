#pragma once

#include <polykern/knn.hpp>

#include "host/workloads/builtin.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::workloads::knn {

inline const Routine& routine() { return builtin_routine("knn"); }

/// References that the variants for CPUs visit consecutively: RUN of kernels_cl/knn/blocks.h.
constexpr std::size_t kRun = 16;

/// Each query's nearest among some of the references, as (queries, k), nearest first.
struct Found {
  AnyArray indices;
  AnyArray distances;
};

struct Task {
  Found found;
  AnyArray references;
  AnyArray queries;
  std::size_t count;  ///< Of references.
  std::size_t dimensions;
  std::size_t k;
  bool roots;  ///< If false, distances stay squared, as merging needs.

  std::size_t query_count() const { return found.indices.size() / k; }
};

template <class Action>
void visit_real_type(DType type, Action&& action) {
  core::visit_type<float, double>(type, "knn", action);
}

/// What tuning may depend on, beside the type.
std::vector<std::string> traits_for(std::size_t k);
Job job_for(const Task& task);
/// Shares the queries among the team. Every member must have room for the references.
void search_whole(const Team& team, const Task& task, const CallOptions& options);

/// A stride that visits each of `count` places once, and spreads every run of visits evenly over them.
std::size_t scattering_stride(std::size_t count);
/// How many queries the variant `gpu` takes at a time, and the length of their candidate lists.
std::size_t batch_size(std::size_t k);
std::size_t list_length(std::size_t k);

void launch(Call& call, const Task& task);
void run_simd(Call& call, const Task& task);
/// The definition: on one thread for `serial`, and as a parallel loop for `openmp`.
void run_plain(Call& call, const Task& task);

}  // namespace polykern::workloads::knn
