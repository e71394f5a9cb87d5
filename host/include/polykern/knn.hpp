#pragma once

#include <cstdint>
#include <polykern/call.hpp>
#include <polykern/device.hpp>

namespace polykern {

/// What "near" means. For `cosine` and `dot` the most similar comes first.
enum class Metric { euclidean, cosine, dot };

/// A row for each query, nearest first.
template <class T>
struct Neighbours {
  Array<std::int64_t> indices;
  Array<T> distances;  ///< For `cosine` and `dot`, the similarities.
};

/// Finds each query's k nearest references, exactly; ties go to the lower index. References are (n, d) and
/// queries (q, d), both f32 or both f64, and finite. The outputs are (q, k), which gives k.
POLYKERN_API void knn_into(const Team& team, const Array<std::int64_t>& indices, const AnyArray& distances,
                           const AnyArray& references, const AnyArray& queries, Metric metric,
                           const CallOptions& options = {});
/// By Euclidean distance.
POLYKERN_API void knn_into(const Team& team, const Array<std::int64_t>& indices, const AnyArray& distances,
                           const AnyArray& references, const AnyArray& queries,
                           const CallOptions& options = {});

/// The shape of the outputs. Throws InputError if the inputs and k do not go together.
POLYKERN_API Shape knn_shape(const Shape& references, const Shape& queries, std::size_t k);

template <class T>
Neighbours<T> knn(const Team& team, const Array<T>& references, const Array<T>& queries, std::size_t k,
                  Metric metric, const CallOptions& options = {}) {
  const Shape shape = knn_shape(references.shape(), queries.shape(), k);
  Neighbours<T> found{Array<std::int64_t>(shape), Array<T>(shape)};
  knn_into(team, found.indices, found.distances, references, queries, metric, options);
  return found;
}

template <class T>
Neighbours<T> knn(const Team& team, const Array<T>& references, const Array<T>& queries, std::size_t k,
                  const CallOptions& options = {}) {
  return knn(team, references, queries, k, Metric::euclidean, options);
}

}  // namespace polykern
