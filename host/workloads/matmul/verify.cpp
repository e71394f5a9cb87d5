#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "host/workloads/matmul/backends.hpp"
#include "host/workloads/matmul/halves.hpp"
#include "host/workloads/matmul/workload.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::workloads::matmul {
namespace {

std::mutex verdict_mutex;

// Multiply-adds to spend on single entries, and the fewest entries to check however long k is.
constexpr std::size_t kEntryBudget = std::size_t{1} << 24;
constexpr std::size_t kLeastEntries = 256;
// A sum of errors with random signs passes this many times their norm once in 10^14.
constexpr double kProjectionDeviations = 8;

double roundoff(DType type) { return type == DType::f16 ? 0x1p-11 : type == DType::f32 ? 0x1p-24 : 0x1p-53; }
double smallest(DType type) {
  return type == DType::f16 ? 0x1p-24 : type == DType::f32 ? 0x1p-126 : 0x1p-1022;
}

template <class In, class Out>
class Checker {
 public:
  // Extended precision is slow, and only f64 needs it.
  using Wide = std::conditional_t<std::is_same_v<In, double>, long double, double>;

  Checker(const AnyArray& c, const AnyArray& a, const AnyArray& b, const MatmulOptions& options,
          const AnyArray* old_c)
      : sizes_(sizes_of(a.shape(), b.shape(), options)),
        alpha_(options.alpha),
        beta_(options.beta),
        a_(a.as<In>().read()),
        b_(b.as<In>().read()),
        c_(c.as<Out>().read()),
        old_c_((options.beta == 0 ? c : *old_c).as<Out>().read()) {
    // Roundings in a sum cancel like a random walk, unless its terms agree in sign, and then the result is
    // large.
    const double unit = roundoff(dtype_of<In> == DType::f64 ? DType::f64 : DType::f32) *
                        (options.math == Math::exact && dtype_of<In> != DType::f16 ? 1 : 2);
    const auto k = static_cast<double>(sizes_.k);
    per_magnitude_ = (2 * std::sqrt(k) + 4) * unit + (options.math == Math::tf32     ? 0x1p-10
                                                      : options.math == Math::tf32x3 ? 0x1p-20
                                                                                     : 0);
    per_result_ = k * unit + roundoff(dtype_of<Out>);
    if (alpha_ == 0) sizes_.k = 0;
  }

  ProductVerdict run() const {
    const std::size_t count =
        std::min(c_.size(), std::max(kEntryBudget / std::max<std::size_t>(sizes_.k, 1), kLeastEntries));
    const bool all = count == c_.size();
    ProductVerdict verdict{{true, all ? "all entries" : "projections and samples"}};
    double error = 0;
    double norm = 0;
    cpu::share_loop(count, {.parallel = count * sizes_.k > 100000}, [&](cpu::Turns& turns) {
      double own_error = 0;
      double own_norm = 0;
      turns.for_each([&](std::size_t sample) {
        const std::size_t index = all           ? sample
                                  : sample == 0 ? c_.size() - 1
                                                : random_bits(11, sample) % c_.size();
        const auto [expected, tolerance] = entry(index);
        const double got = widened(c_[index]);
        const auto difference = static_cast<double>(got - expected);
        own_error += difference * difference;
        own_norm += static_cast<double>(expected * expected);
        if (std::abs(difference) <= tolerance ||
            (!std::isfinite(got) && overflows(static_cast<double>(expected), tolerance)))
          return;
        fail(verdict, fmt::format("entry {} is {}, not within {:.3g} of {}", index, got, tolerance,
                                  static_cast<double>(expected)));
      });
      const std::scoped_lock lock(verdict_mutex);
      error += own_error;
      norm += own_norm;
    });
    verdict.relative_error = norm == 0 ? 0 : std::sqrt(error / norm);
    if (!all && verdict.right) check_projections(verdict);
    return verdict;
  }

 private:
  // For each line of a matrix: its dot product with a vector, and the sum of its squares.
  struct Lines {
    std::vector<Wide> dots;
    std::vector<double> squares;
  };

  template <class T>
  double widened(T value) const {
    if constexpr (std::is_same_v<T, Half>) {
      return halves_[value.bits];
    } else {
      return value;
    }
  }

  static void fail(ProductVerdict& verdict, const std::string& detail) {
    const std::scoped_lock lock(verdict_mutex);
    if (std::exchange(verdict.right, false)) verdict.detail = detail;
  }

  bool overflows(double expected, double tolerance) const {
    return !std::isfinite(widened(static_cast<Out>(std::abs(expected) + tolerance))) ||
           !std::isfinite(widened(static_cast<std::conditional_t<std::is_same_v<In, double>, double, float>>(
               tolerance / per_magnitude_)));
  }

  double old_term(std::size_t index) const { return beta_ == 0 ? 0 : beta_ * widened(old_c_[index]); }

  std::pair<Wide, double> entry(std::size_t index) const {
    const std::size_t matrix = index / (sizes_.m * sizes_.n);
    Wide sum = 0;
    double magnitude = 0;
    for (std::size_t depth = 0; depth < sizes_.k; ++depth) {
      const Wide term =
          static_cast<Wide>(widened(a_[sizes_.a_index(matrix, index / sizes_.n % sizes_.m, depth)])) *
          widened(b_[sizes_.b_index(matrix, index % sizes_.n, depth)]);
      sum += term;
      magnitude += std::abs(static_cast<double>(term));
    }
    const double old = old_term(index);
    return {alpha_ * sum + old,
            per_magnitude_ * (std::abs(alpha_) * magnitude + std::abs(old)) +
                per_result_ * (std::abs(static_cast<double>(alpha_ * sum)) + std::abs(old)) +
                smallest(dtype_of<Out>)};
  }

  // Multiplies `count` lines of `length` elements by `x`. A line is contiguous, or else a column, and memory
  // is read in its own order either way.
  template <class Factor>
  Lines times(const In* matrix, std::size_t count, std::size_t length, bool contiguous,
              const std::vector<Factor>& x, bool parallel) const {
    Lines lines{std::vector<Wide>(count), std::vector<double>(count)};
    // Columns are summed eight rows at a time, in bands that are whole cache lines wide.
    const std::size_t tile_lines = contiguous ? 1 : 64;
    const std::size_t tile_length = contiguous ? length : 8;
    const std::size_t line_step = contiguous ? length : 1;
    const std::size_t step = contiguous ? 1 : count;
    const std::size_t bands = ceil_div(count, tile_lines);
    cpu::share_loop(bands, {.parallel = parallel}, [&](cpu::Turns& turns) {
      for (std::size_t first = 0, last = 0; turns.take(first, last);) {
        for (std::size_t begin = 0; begin < length; begin += tile_length) {
          const std::size_t end = std::min(length, begin + tile_length);
          for (std::size_t line = first * tile_lines; line < std::min(count, last * tile_lines); ++line) {
            Wide dot = 0;
            double squares = 0;
            for (std::size_t at = begin; at < end; ++at) {
              const double value = widened(matrix[line * line_step + at * step]);
              dot += value * x[at];
              squares += value * value;
            }
            lines.dots[line] += dot;
            lines.squares[line] += squares;
          }
        }
      }
    });
    return lines;
  }

  // C x against A (B x), for x of random signs: a wrong entry anywhere shows in its row.
  void check_projections(ProductVerdict& verdict) const {
    std::vector<double> signs(sizes_.n);
    for (std::size_t column = 0; column < sizes_.n; ++column)
      signs[column] = (random_bits(12, column) & 1) != 0 ? 1 : -1;
    const bool by_matrices = sizes_.batch >= std::size_t{2} * cpu::Threads::count();
    cpu::parallel_for(sizes_.batch, {.parallel = by_matrices},
                      [&](std::size_t matrix) { check_projection(matrix, signs, !by_matrices, verdict); });
  }

  void check_projection(std::size_t matrix, const std::vector<double>& signs, bool parallel,
                        ProductVerdict& verdict) const {
    const Lines of_b = times(b_.data() + sizes_.b_index(matrix, 0, 0), sizes_.k, sizes_.n, !sizes_.b_along_k,
                             signs, parallel);
    const Lines of_a = times(a_.data() + sizes_.a_index(matrix, 0, 0), sizes_.m, sizes_.k, sizes_.a_along_k,
                             of_b.dots, parallel);
    const double b_squares = std::accumulate(of_b.squares.begin(), of_b.squares.end(), 0.0);
    cpu::parallel_for(sizes_.m, {.parallel = parallel}, [&](std::size_t row) {
      const Wide expected = alpha_ * of_a.dots[row];
      const double a_squares = alpha_ * alpha_ * of_a.squares[row];
      Wide got = 0;
      double c_squares = 0;
      for (std::size_t column = 0, index = (matrix * sizes_.m + row) * sizes_.n; column < sizes_.n;
           ++column, ++index) {
        const double value = widened(c_[index]);
        got += (static_cast<Wide>(value) - old_term(index)) * signs[column];
        if (std::isfinite(value)) c_squares += value * value + old_term(index) * old_term(index);
      }
      const double magnitude = std::sqrt(a_squares * b_squares);
      const double tolerance =
          kProjectionDeviations *
          (per_magnitude_ * magnitude + (per_result_ + per_magnitude_) * std::sqrt(c_squares) +
           smallest(dtype_of<Out>) * std::sqrt(sizes_.n));
      if (std::abs(got - expected) <= tolerance || (!std::isfinite(got) && explains_infinity(matrix, row)))
        return;
      fail(verdict, fmt::format("row {} projects to {}, not within {:.3g} of {}", matrix * sizes_.m + row,
                                static_cast<double>(got), tolerance, static_cast<double>(expected)));
    });
  }

  // Whether the first entry of a row that is not finite has a right to be.
  bool explains_infinity(std::size_t matrix, std::size_t row) const {
    std::size_t index = (matrix * sizes_.m + row) * sizes_.n;
    for (const std::size_t last = index + sizes_.n - 1; index < last && std::isfinite(widened(c_[index]));)
      ++index;
    const auto [expected, tolerance] = entry(index);
    return overflows(static_cast<double>(expected), tolerance);
  }

  const float* halves_ = std::is_same_v<In, Half> || std::is_same_v<Out, Half> ? floats_of_halves() : nullptr;
  Sizes sizes_;
  double alpha_;
  double beta_;
  HostView<const In> a_;
  HostView<const In> b_;
  HostView<const Out> c_;
  HostView<const Out> old_c_;
  double per_magnitude_;
  double per_result_;
};

}  // namespace

ProductVerdict verify(const AnyArray& c, const AnyArray& a, const AnyArray& b, const MatmulOptions& options,
                      const AnyArray* old_c) {
  if (a.dtype() != c.dtype()) return Checker<Half, float>(c, a, b, options, old_c).run();
  ProductVerdict verdict;
  core::visit_type<Half, float, double>(
      a.dtype(), "matmul", [&]<class T>(T) { verdict = Checker<T, T>(c, a, b, options, old_c).run(); });
  return verdict;
}

}  // namespace polykern::workloads::matmul
