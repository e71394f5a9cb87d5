#include "host/workloads/knn/points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "host/workloads/knn/backends.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::knn {
namespace {

// "Tiny" is below kLeastSafe, and not zero.
struct Survey {
  std::size_t dimensions = 0;
  double largest = 0;
  bool has_tiny_coordinate = false;
  std::vector<std::int64_t> tiny_rows{};
};

template <class T>
bool is_tiny(T size) {
  return size > 0 && size < kLeastSafe<T>;
}

template <class T>
std::vector<std::int64_t> tiny_rows(std::span<const T> values, std::size_t dimensions) {
  const auto size_of_value = [](T value) { return std::abs(value); };
  std::vector<std::int64_t> rows;
  for (std::size_t row = 0; row < values.size() / dimensions; ++row) {
    if (is_tiny(std::abs(std::ranges::max(values.subspan(row * dimensions, dimensions), {}, size_of_value))))
      rows.push_back(static_cast<std::int64_t>(row));
  }
  return rows;
}

template <class T>
Survey survey(std::span<const T> values, std::size_t dimensions, std::string_view what,
              std::size_t first_row) {
  Survey found{dimensions};
  bool is_finite = true;
  std::mutex mutex;
  cpu::share_loop(values.size(), {.parallel = values.size() > core::kMiB}, [&](cpu::Turns& turns) {
    T largest = 0;
    int tiny = 0;
    int bad = 0;
    for (std::size_t begin = 0, end = 0; turns.take(begin, end);) {
#pragma omp simd reduction(max : largest) reduction(| : tiny, bad)
      for (std::size_t i = begin; i < end; ++i) {
        const T size = std::abs(values[i]);
        largest = size > largest ? size : largest;
        tiny |= (size < kLeastSafe<T> ? 1 : 0) & (size > 0 ? 1 : 0);
        bad |= size <= std::numeric_limits<T>::max() ? 0 : 1;
      }
    }
    const std::scoped_lock lock(mutex);
    found.largest = std::max<double>(found.largest, largest);
    found.has_tiny_coordinate = found.has_tiny_coordinate || tiny != 0;
    is_finite = is_finite && bad == 0;
  });
  if (!is_finite) {
    const auto bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
    throw InputError(
        fmt::format("row {} of the {} (counting from 0) has {}, which has no distance to anything",
                    first_row + static_cast<std::size_t>(bad - values.begin()) / dimensions, what,
                    std::isnan(*bad) ? "a NaN" : "an infinity"));
  }
  if (found.has_tiny_coordinate) found.tiny_rows = tiny_rows(values, dimensions);
  return found;
}

// The host needs far longer to read references than a GPU needs to search them for a query.
template <class T>
Survey survey_once(const AnyArray& points, std::string_view what, std::size_t first_row) {
  core::Storage& storage = core::Internals::storage(points);
  const bool is_whole = core::Internals::is_whole(points);
  const std::any kept = is_whole ? storage.summary() : std::any();
  const std::size_t dimensions = points.shape()[1];
  if (const auto* known = std::any_cast<Survey>(&kept); known != nullptr && known->dimensions == dimensions)
    return *known;
  const Survey found = survey<T>(points.as<T>().read(), dimensions, what, first_row);
  if (is_whole) storage.keep_summary(found);
  return found;
}

}  // namespace

Magnitudes check_points(const AnyArray& references, const AnyArray& queries, Metric metric,
                        std::size_t first_reference) {
  Magnitudes found;
  visit_real_type(references.dtype(), [&]<class T>(T) {
    const Survey many = survey_once<T>(references, "references", first_reference);
    const Survey few = survey_once<T>(queries, "queries", 0);
    const double largest = std::max(many.largest, few.largest);
    const bool overflows =
        largest > std::sqrt(std::numeric_limits<T>::max() / static_cast<T>(few.dimensions)) / 4;
    if (metric == Metric::euclidean) {
      found = {overflows || many.has_tiny_coordinate || few.has_tiny_coordinate,
               overflows || largest < kLeastSafe<T> ? 0 : largest, overflows};
    } else {
      const bool extreme = overflows || !many.tiny_rows.empty() || !few.tiny_rows.empty();
      found = {extreme, extreme ? 0 : many.largest, overflows, many.tiny_rows, few.tiny_rows};
    }
  });
  return found;
}

}  // namespace polykern::workloads::knn
