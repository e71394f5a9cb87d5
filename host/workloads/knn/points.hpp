// What a search must know of its points' magnitudes before it starts.
#pragma once

#include <polykern/knn.hpp>

namespace polykern::workloads::knn {

/// Coordinates that are zero or at least this large have differences whose squares do not underflow.
template <class T>
constexpr T kLeastSafe = std::is_same_v<T, float> ? 0x1p-39 : 0x1p-458;

struct Magnitudes {
  /// Whether sums may overflow or underflow, so that the results need `settle_extremes`.
  bool extreme = false;
  /// The coordinate that sets the scale of kernels_cl/knn/filter.cl, or 0 if its bounds would not hold.
  double largest = 0;
  bool overflows = false;
  /// Under `dot` and `cosine`, the rows whose coordinates are all below kLeastSafe, and not all 0, in order.
  std::vector<std::int64_t> tiny_references{};
  std::vector<std::int64_t> tiny_queries{};
};

/// Throws InputError, naming the row, at the first NaN or infinity. References count from `first_reference`.
/// An array is read once, and not again until it is written.
Magnitudes check_points(const AnyArray& references, const AnyArray& queries, Metric metric,
                        std::size_t first_reference = 0);

}  // namespace polykern::workloads::knn
