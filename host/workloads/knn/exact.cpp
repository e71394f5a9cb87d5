#include "host/workloads/knn/exact.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "host/workloads/knn/definition.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/int128.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::knn {
namespace {

// Scaling by a power of two changes no digit.
template <class T>
long double real_square(const T* query, const T* point, std::size_t dimensions) {
  const auto sum_of = [&](const auto& difference_at) {
    T sum = 0;
    for (std::size_t i = 0; i < dimensions; ++i) {
      const T difference = difference_at(i);
      sum = std::fma(difference, difference, sum);
    }
    return sum;
  };
  const T plain = sum_of([&](std::size_t i) { return query[i] - point[i]; });
  if (std::isfinite(plain) && plain >= kLeastSafe<T> * kLeastSafe<T>) return plain;

  const T factor = std::isfinite(plain) ? 1 : 0.5;  // a difference itself may overflow
  const auto difference_at = [&](std::size_t i) { return query[i] * factor - point[i] * factor; };
  T largest = 0;
  for (std::size_t i = 0; i < dimensions; ++i) largest = std::max(largest, std::abs(difference_at(i)));
  if (largest == 0) return 0;
  const int exponent = std::ilogb(largest);
  const long double scaled = sum_of([&](std::size_t i) { return std::ldexp(difference_at(i), -exponent); });
  return std::ldexp(scaled, 2 * exponent) / (factor * factor);
}

// Returns the power of two that brought the largest coordinate to between 1 and 2.
template <class T>
int scale_point(std::vector<T>& point) {
  const T largest = std::ranges::max(point, {}, [](T value) { return std::abs(value); });
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  for (T& value : point) value = std::ldexp(value, -exponent);
  return exponent;
}

template <class T>
long double similarity_key(const T* query, const T* point, std::size_t dimensions, Metric metric,
                           bool rescales) {
  if (!rescales) {
    return metric == Metric::dot ? Definition<T, DOT>::key_between(query, point, dimensions)
                                 : Definition<T, COSINE>::key_between(query, point, dimensions);
  }
  std::vector<T> left(query, query + dimensions);
  std::vector<T> right(point, point + dimensions);
  const int exponent = scale_point(left) + scale_point(right);
  return std::ldexp(similarity_key(left.data(), right.data(), dimensions, metric, false),
                    metric == Metric::dot ? exponent : 0);
}

using Words = std::pair<std::uint64_t, std::uint64_t>;

template <class T>
std::pair<long double, Words> integer_square(const T* query, const T* point, std::size_t dimensions) {
  std::uint64_t carries = 0;
  core::Int128 sum;
  for (std::size_t i = 0; i < dimensions; ++i) {
    const core::Int128 difference = core::Int128(query[i]) - point[i];
    const core::Int128 term = difference * difference;
    sum += term;
    carries += Words(sum.high(), sum.low()) < Words(term.high(), term.low()) ? 1 : 0;
  }
  return {carries, Words(sum.high(), sum.low())};
}

template <class T>
AnyArray measured_from(const Array<T>& points, const Array<T>& queries) {
  const std::size_t dimensions = points.shape()[1];
  std::vector<core::Int128> origin(dimensions);
  if (queries.size() != 0) std::copy_n(queries.read().begin(), dimensions, origin.begin());
  const Array<double> moved(points.shape());
  const auto from = points.read();
  const auto to = moved.write();
  for (std::size_t row = 0; row < points.size(); row += dimensions) {
    for (std::size_t i = 0; i < dimensions; ++i) to[row + i] = (from[row + i] - origin[i]).to_double();
  }
  return moved;
}

template <class T>
void store(const std::vector<ExactSearch::Neighbour>& nearest, std::int64_t* indices, T* distances) {
  for (const ExactSearch::Neighbour& neighbour : nearest) {
    *indices++ = neighbour.index;
    *distances++ = static_cast<T>(neighbour.distance);
  }
}

void for_each_query(std::size_t count, const std::stop_token& stop,
                    const std::function<void(std::size_t)>& body) {
  cpu::parallel_for(count, {.schedule = cpu::Schedule::dynamic}, [&](std::size_t query) {
    if (stop.stop_requested()) throw Cancelled("the search was stopped");
    body(query);
  });
}

}  // namespace

ExactSearch::ExactSearch(const AnyArray& references, const AnyArray& queries, Metric metric)
    : type_(references.dtype()),
      metric_(metric),
      magnitudes_(metric == Metric::euclidean ? Magnitudes() : check_points(references, queries, metric)),
      count_(references.shape()[0]),
      dimensions_(references.shape()[1]),
      references_(references.read_bytes()),
      queries_(queries.read_bytes()) {}

ExactSearch::Square ExactSearch::square(std::size_t query, std::int64_t index) const {
  const auto in_type = [&]<class T>(T) -> Square {
    const T* from = reinterpret_cast<const T*>(queries_.data()) + query * dimensions_;
    const T* to =
        reinterpret_cast<const T*>(references_.data()) + static_cast<std::size_t>(index) * dimensions_;
    if constexpr (std::is_integral_v<T>) {
      return integer_square(from, to, dimensions_);
    } else {
      return {metric_ == Metric::euclidean
                  ? real_square(from, to, dimensions_)
                  : similarity_key(from, to, dimensions_, metric_, needs_scaling(query, index)),
              {}};
    }
  };
  return type_ == DType::f32   ? in_type(float{})
         : type_ == DType::f64 ? in_type(double{})
         : type_ == DType::i64 ? in_type(std::int64_t{})
                               : in_type(std::uint64_t{});
}

bool ExactSearch::coincide(std::size_t query, std::int64_t index) const {
  return square(query, index) == Square();
}

bool ExactSearch::needs_scaling(std::size_t query, std::int64_t index) const {
  return magnitudes_.overflows || std::ranges::binary_search(magnitudes_.tiny_references, index) ||
         std::ranges::binary_search(magnitudes_.tiny_queries, static_cast<std::int64_t>(query));
}

std::vector<ExactSearch::Neighbour> ExactSearch::nearest(std::size_t query, std::size_t k,
                                                         std::span<const std::int64_t> candidates) const {
  std::vector<std::pair<Square, std::int64_t>> heap;
  for (std::size_t turn = 0; turn < (candidates.empty() ? count_ : candidates.size()); ++turn) {
    const std::int64_t index = candidates.empty() ? static_cast<std::int64_t>(turn) : candidates[turn];
    const std::pair next(square(query, index), index);
    if (heap.size() == k) {
      if (heap.front() < next) continue;
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(next);
    std::push_heap(heap.begin(), heap.end());
  }
  std::sort_heap(heap.begin(), heap.end());
  std::vector<Neighbour> found;
  for (const auto& [sum, index] : heap) {
    const long double key = core::is_integer(type_)
                                ? sum.first * 0x1p128L + (sum.second.first * 0x1p64L + sum.second.second)
                                : sum.first;
    visit_search<Definition>(DType::f64, metric_,
                             [&, at = index]<class T, int kMetric>(Definition<T, kMetric>) {
                               found.push_back({at, Definition<long double, kMetric>::result_of(key)});
                             });
  }
  return found;
}

std::string settle_extremes(const Found& found, const AnyArray& references, const AnyArray& queries,
                            Metric metric, const std::stop_token& stop) {
  const ExactSearch exact(references, queries, metric);
  const std::size_t k = found.indices.shape()[1];
  const auto indices = found.indices.as<std::int64_t>().write();
  std::atomic<std::size_t> searched{0};
  visit_real_type(references.dtype(), [&]<class T>(T) {
    const auto distances = found.distances.as<T>().write();
    for_each_query(queries.shape()[0], stop, [&](std::size_t query) {
      bool is_sound = std::isfinite(distances[query * k + k - 1]);
      for (std::size_t at = query * k; is_sound && at < (query + 1) * k; ++at) {
        is_sound = metric == Metric::euclidean
                       ? distances[at] >= kLeastSafe<T> || exact.coincide(query, indices[at])
                       : !exact.needs_scaling(query, indices[at]);
      }
      std::vector<std::int64_t> candidates;
      if (is_sound) {
        if (exact.tiny_references().empty()) return;
        candidates.assign(&indices[query * k], &indices[query * k] + k);
        std::ranges::copy(exact.tiny_references(), std::back_inserter(candidates));
      } else {
        ++searched;
      }
      store(exact.nearest(query, k, candidates), &indices[query * k], &distances[query * k]);
    });
  });
  if (searched == 0) return {};
  return fmt::format(
      "{} are too large or too small for {} for {} of the queries, so the host searched again "
      "for those; points scaled nearer to 1 would be quicker",
      metric == Metric::euclidean ? "squared distances" : "products of coordinates",
      name_of(references.dtype()), searched.load());
}

std::size_t candidates_for(DType stored, const Shape& references, std::size_t k) {
  const double widest_square =
      std::ldexp(static_cast<double>(references[1]), 16 * static_cast<int>(size_of(stored)));
  return core::is_integer(stored) && widest_square > 0x1p53 ? std::min(k + 1, references[0]) : k;
}

bool need_integers(const AnyArray& references, const AnyArray& queries) {
  double largest = 0;
  for (const AnyArray& points : {references, queries}) {
    for (const double coordinate : points.as<double>().read())
      largest = std::max(largest, std::abs(coordinate));
  }
  return largest < 0x1p63 && 4 * largest * largest * static_cast<double>(references.shape()[1]) > 0x1p52;
}

AnyArray searchable(const AnyArray& points, const AnyArray& queries) {
  if (points.dtype() == DType::i64)
    return measured_from(points.as<std::int64_t>(), queries.as<std::int64_t>());
  if (points.dtype() == DType::u64)
    return measured_from(points.as<std::uint64_t>(), queries.as<std::uint64_t>());
  return points;
}

std::string settle_integers(Found& found, std::size_t k, const std::function<AnyArray()>& references,
                            const AnyArray& queries, const std::stop_token& stop) {
  const Found candidates = found;
  const std::size_t count = queries.shape()[0];
  const std::size_t dimensions = queries.shape()[1];
  const std::size_t pitch = candidates.indices.shape()[1];
  const auto rough_indices = candidates.indices.as<std::int64_t>().read();
  const auto rough_distances = candidates.distances.as<double>().read();
  const auto coordinates = searchable(queries, queries).as<double>().read();
  found = {AnyArray(DType::i64, {count, k}), AnyArray(DType::f64, {count, k})};
  const auto indices = found.indices.as<std::int64_t>().write();
  const auto distances = found.distances.as<double>().write();

  // A query, and whether its first k candidates are its neighbours.
  std::vector<std::pair<std::size_t, bool>> rounded;
  for (std::size_t query = 0; query < count; ++query) {
    const double* rough = &rough_distances[query * pitch];
    std::copy_n(&rough_indices[query * pitch], k, &indices[query * k]);
    std::copy_n(rough, k, &distances[query * k]);
    double largest = 0;
    for (std::size_t i = 0; i < dimensions; ++i)
      largest = std::max(largest, std::abs(coordinates[query * dimensions + i]));
    if (largest < 0x1p52 && rough[k - 1] < 0x1p26) continue;
    // Rounding each coordinate, each square and the root moves a distance by less than this.
    const double error = static_cast<double>(dimensions + 4) * (largest + rough[pitch - 1]) * 0x1p-51;
    rounded.emplace_back(query, pitch > k && rough[k] - rough[k - 1] > 2 * error);
  }
  if (rounded.empty()) return {};
  const ExactSearch exact(references(), queries);
  for_each_query(rounded.size(), stop, [&](std::size_t turn) {
    const auto [query, has_them] = rounded[turn];
    store(exact.nearest(query, k, {&rough_indices[query * pitch], has_them ? k : 0}), &indices[query * k],
          &distances[query * k]);
  });
  const auto searched = std::ranges::count(rounded, false, &std::pair<std::size_t, bool>::second);
  if (searched == 0) return {};
  return fmt::format(
      "f64 cannot tell the nearest for {} of the queries, so the host searched again for those", searched);
}

}  // namespace polykern::workloads::knn
