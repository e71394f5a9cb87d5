#pragma once

#include <polykern/elementwise.hpp>

// Reductions, scans and the other algorithms on array expressions; see docs/guides/arrays.md. Those whose
// shape depends on the data take a device and run at once. The rest return an expression.
namespace polykern {

struct ReduceOptions {
  std::vector<int> axes{every_axis};  ///< An empty list reduces none.
  bool keepdims = false;              ///< Keeps each reduced axis, with an extent of 1.
};

/// Elements are converted to `type` first. By default that is theirs, or for integers i64 or u64.
POLYKERN_API Expression sum(const Expression& x, const ReduceOptions& options = {},
                            std::optional<DType> type = {});
POLYKERN_API Expression prod(const Expression& x, const ReduceOptions& options = {},
                             std::optional<DType> type = {});
/// NaN wins, and -0 is less than +0. These four throw InputError if a reduced axis is empty.
POLYKERN_API Expression min(const Expression& x, const ReduceOptions& options = {});
POLYKERN_API Expression max(const Expression& x, const ReduceOptions& options = {});
/// The first place, in row-major order of the reduced axes, of a NaN, or else of the least or greatest.
POLYKERN_API Expression argmin(const Expression& x, const ReduceOptions& options = {});
POLYKERN_API Expression argmax(const Expression& x, const ReduceOptions& options = {});
POLYKERN_API Expression mean(const Expression& x, const ReduceOptions& options = {});
/// The squared deviations are divided by their number less `correction`, which is 1 for a sample.
POLYKERN_API Expression var(const Expression& x, const ReduceOptions& options = {}, double correction = 0);
POLYKERN_API Expression stddev(const Expression& x, const ReduceOptions& options = {}, double correction = 0);
POLYKERN_API Expression any(const Expression& x, const ReduceOptions& options = {});
POLYKERN_API Expression all(const Expression& x, const ReduceOptions& options = {});
POLYKERN_API Expression count_nonzero(const Expression& x, const ReduceOptions& options = {});

struct ScanOptions {
  std::optional<int> axis{};     ///< Only an array of one axis may leave it out.
  bool include_initial = false;  ///< Starts with 0, or 1 for a product, so that the axis is one longer.
  std::optional<DType> type{};   ///< As for `sum`.
};
POLYKERN_API Expression cumulative_sum(const Expression& x, const ScanOptions& options = {});
POLYKERN_API Expression cumulative_prod(const Expression& x, const ScanOptions& options = {});
/// Differences of neighbours, taken `times` times.
POLYKERN_API Expression diff(const Expression& x, int axis = -1, std::size_t times = 1);

// Indices are integers of any type. One that is out of range is an InputError before anything is written.

/// The indices' axes take the place of `axis`.
POLYKERN_API Expression take(const Expression& x, const Expression& indices, int axis = 0);
/// The indices have as many axes as x, and broadcast with it along the others.
POLYKERN_API Expression take_along_axis(const Expression& x, const Expression& indices, int axis = -1);
/// As x[i, j, ...] in Python: an array of indices for each leading axis, broadcast together.
POLYKERN_API Expression gather(const Expression& x, const std::vector<Expression>& indices);

struct ScatterOptions {
  int axis = 0;
  bool adds = false;  ///< Adds every value to its element. Otherwise the last for an element replaces it.
  CallOptions call{};
};
/// Writes `values`, broadcast, to the elements of a view that `take` would read, or `take_along_axis` if the
/// indices have more than one axis.
POLYKERN_API void scatter(const Device& device, const Expression& target, const Expression& indices,
                          const Expression& values, const ScatterOptions& options = {});

/// As x[i, j, ...] = values in Python: writes the elements of a view that `gather` would read. The last value
/// for an element stays.
POLYKERN_API void assign_at(const Device& device, const Expression& target,
                            const std::vector<Expression>& indices, const Expression& values,
                            const CallOptions& options = {});

/// As x[mask] in Python: the mask has the shape of x's leading axes, which become one.
POLYKERN_API AnyArray select(const Device& device, const Expression& x, const Expression& mask,
                             const CallOptions& options = {});
/// For each axis, the indices of the elements that are not zero, in row-major order.
POLYKERN_API std::vector<AnyArray> nonzero(const Device& device, const Expression& x,
                                           const CallOptions& options = {});

struct SortOrder {
  int axis = -1;
  bool descending = false;
};
/// Stable, in the order of `sort_into`: -0 equals +0, and NaNs come last in either direction.
POLYKERN_API Expression sort(const Expression& x, const SortOrder& order = {});
POLYKERN_API Expression argsort(const Expression& x, const SortOrder& order = {});
/// Where each value would go in an ascending vector: before its equals, or with `right` after them.
POLYKERN_API Expression searchsorted(const Expression& sorted, const Expression& values, bool right = false);
/// Whether each element equals any of `candidates`.
POLYKERN_API Expression isin(const Expression& x, const Expression& candidates);

struct Unique {
  AnyArray values;           ///< Ascending. Each NaN counts as a value of its own.
  AnyArray indices;          ///< Where each value first stands in row-major order.
  AnyArray inverse_indices;  ///< For each element, its place in `values`.
  AnyArray counts;
};
POLYKERN_API AnyArray unique_values(const Device& device, const Expression& x,
                                    const CallOptions& options = {});
POLYKERN_API Unique unique_all(const Device& device, const Expression& x, const CallOptions& options = {});

struct KeyedSums {
  AnyArray keys;
  AnyArray sums;  ///< Of the type that `sum` gives.
};
/// The distinct keys, ascending, each with the sum of its values, which broadcast to the keys' shape.
POLYKERN_API KeyedSums sum_by_key(const Device& device, const Expression& keys, const Expression& values,
                                  const CallOptions& options = {});
/// The same for each run of equal keys, in the order given, as Thrust's reduce_by_key. It does not sort.
POLYKERN_API KeyedSums sum_by_run(const Device& device, const Expression& keys, const Expression& values,
                                  const CallOptions& options = {});

struct BincountOptions {
  std::size_t least_length = 0;
  std::optional<Expression> weights{};  ///< Each element adds its weight rather than 1.
  CallOptions call{};
};
/// How often each integer from 0 to the greatest occurs, as i64. A negative one is an InputError.
POLYKERN_API AnyArray bincount(const Device& device, const Expression& x,
                               const BincountOptions& options = {});
/// Counts between ascending edges, as i64. A bin holds its lower edge, and the last its upper one too.
POLYKERN_API Expression histogram(const Expression& x, const Expression& edges);
/// The same for the edges linspace(low, high, bins + 1), in x's type, or f32 for f16 and f64 for integers.
POLYKERN_API Expression histogram(const Expression& x, std::size_t bins, double low, double high);

POLYKERN_API Expression concat(const std::vector<Expression>& parts, int axis = 0);
POLYKERN_API Expression stack(const std::vector<Expression>& parts, int axis = 0);
/// With no axis, it moves the elements in row-major order.
POLYKERN_API Expression roll(const Expression& x, std::int64_t shift, std::optional<int> axis = {});
POLYKERN_API Expression tile(const Expression& x, const Shape& repetitions);
/// Each element `times` times. With no axis, x is flattened first.
POLYKERN_API Expression repeat(const Expression& x, std::size_t times, std::optional<int> axis = {});
/// The same with a count for each element of the axis.
POLYKERN_API AnyArray repeat(const Device& device, const Expression& x, const Expression& counts,
                             std::optional<int> axis = {}, const CallOptions& options = {});

/// For every number type. The axes before the last two are batches, which broadcast.
POLYKERN_API Expression matmul(const Expression& a, const Expression& b);
/// Sums products along each pair of axes.
POLYKERN_API Expression tensordot(const Expression& a, const Expression& b, const std::vector<int>& axes_of_a,
                                  const std::vector<int>& axes_of_b);
/// The sum of conj(a) * b along an axis, which counts from the end.
POLYKERN_API Expression vecdot(const Expression& a, const Expression& b, int axis = -1);

}  // namespace polykern
