// Searching on the host, for the queries that a device's arithmetic cannot settle, and to verify.
#pragma once

#include <functional>

#include "host/workloads/knn/backends.hpp"
#include "host/workloads/knn/points.hpp"

namespace polykern::workloads::knn {

/// Orders integer points exactly, and real ones as `fma` would if their type had no limit to its exponent.
class ExactSearch {
 public:
  struct Neighbour {
    std::int64_t index;
    long double distance;
  };

  /// Both are of one type: f32, f64, or for the Euclidean metric i64 or u64.
  ExactSearch(const AnyArray& references, const AnyArray& queries, Metric metric = Metric::euclidean);

  /// Among the candidates, or with none among all the references.
  std::vector<Neighbour> nearest(std::size_t query, std::size_t k,
                                 std::span<const std::int64_t> candidates = {}) const;
  bool coincide(std::size_t query, std::int64_t index) const;
  /// Under `dot` and `cosine`, whether a device's sum for this pair may be wrong.
  bool needs_scaling(std::size_t query, std::int64_t index) const;
  std::span<const std::int64_t> tiny_references() const { return magnitudes_.tiny_references; }

 private:
  // Compared in order. A real key has only the first, which for integers counts multiples of 2^128.
  // The rest of an integer is in two words.
  using Square = std::pair<long double, std::pair<std::uint64_t, std::uint64_t>>;
  Square square(std::size_t query, std::int64_t index) const;

  DType type_;
  Metric metric_;
  Magnitudes magnitudes_;
  std::size_t count_;
  std::size_t dimensions_;
  HostView<const std::byte> references_;
  HostView<const std::byte> queries_;
};

/// Searches again for each query whose neighbours' sums overflowed or underflowed, and gives tiny references
/// their places among the others'. Returns a note, or nothing.
std::string settle_extremes(const Found& found, const AnyArray& references, const AnyArray& queries,
                            Metric metric, const std::stop_token& stop);

/// How many neighbours to find in f64 for points of that type, so that `settle_integers` can tell the nearest
/// k.
std::size_t candidates_for(DType stored, const Shape& references, std::size_t k);

/// Whether f64 points, which are whole numbers, fit i64 and may have squared distances that f64 rounds.
bool need_integers(const AnyArray& references, const AnyArray& queries);

/// What a device searches. Points of i64 or u64 become f64, measured from the first query so that large
/// coordinates that lie close together stay exact. Others are as they were.
AnyArray searchable(const AnyArray& points, const AnyArray& queries);

/// Replaces the candidates that a search of `searchable` points gave by the nearest k of the i64 or u64
/// points. The references are asked for only if f64 may have rounded. Returns a note, or nothing.
std::string settle_integers(Found& found, std::size_t k, const std::function<AnyArray()>& references,
                            const AnyArray& queries, const std::stop_token& stop);

}  // namespace polykern::workloads::knn
