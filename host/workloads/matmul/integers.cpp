#include "host/workloads/matmul/integers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/workloads/matmul/backends.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::matmul {
namespace {

using core::Int128;

// An array of i64 or u64.
class Integers {
 public:
  explicit Integers(const AnyArray& array)
      : bits_(array.read_bytes().as<const std::uint64_t>()), is_signed_(array.dtype() == DType::i64) {}

  Int128 operator[](std::size_t index) const {
    return is_signed_ ? Int128{static_cast<std::int64_t>(bits_[index])} : Int128{bits_[index]};
  }

 private:
  HostView<const std::uint64_t> bits_;
  bool is_signed_;
};

// The digits of each element in base 2^bits, lowest first, each with the element's sign.
std::vector<AnyArray> digits_of(const AnyArray& array, int bits) {
  const Integers values(array);
  std::vector<AnyArray> places;
  for (bool more = true; more;) {
    const int shift = bits * static_cast<int>(places.size());
    core::require_host_memory(array.size_bytes(), "an exact product");
    const auto digits = places.emplace_back(DType::f64, array.shape()).as<double>().write();
    more = false;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      const std::uint64_t rest = abs(values[i]).low() >> shift;
      digits[i] = static_cast<double>(rest % (std::uint64_t{1} << bits)) * (values[i] < 0 ? -1 : 1);
      more = more || rest >> bits != 0;
    }
  }
  return places;
}

double largest_in(const AnyArray& array) {
  double largest = 0;
  for (const double value : array.as<double>().read()) largest = std::max(largest, std::abs(value));
  return largest;
}

}  // namespace

double largest_sum(const std::vector<AnyArray>& operands, const MatmulOptions& options) {
  const auto k = static_cast<double>(sizes_of(operands[0].shape(), operands[1].shape(), options).k);
  return std::max(std::abs(options.alpha), 1.0) * k * largest_in(operands[0]) * largest_in(operands[1]) +
         (operands.size() == 3 ? std::abs(options.beta) * largest_in(operands[2]) : 0);
}

bool IntegerProduct::is_possible(double largest_sum, const MatmulOptions& options) {
  const auto is_whole = [](double factor) {
    return factor == std::trunc(factor) && std::abs(factor) < 0x1p53;
  };
  return largest_sum < 0x1p126 && is_whole(options.alpha) && is_whole(options.beta);
}

IntegerProduct::IntegerProduct(const Team& team, std::vector<AnyArray> operands, const MatmulOptions& options)
    : operands_(std::move(operands)),
      options_(options),
      shape_(matmul_shape(operands_[0].shape(), operands_[1].shape(), options)) {
  if (operands_.size() == 3 && operands_[2].shape() != shape_)
    throw InputError(fmt::format("the product has shape {}, and C has shape {}", core::describe(shape_),
                                 core::describe(operands_[2].shape())));
  core::require_host_memory(core::checked_bytes(shape_, sizeof(Int128) + sizeof(double)), "an exact product");
  const Array<double> part(shape_);
  entries_.resize(part.size());
  if (operands_.size() == 3) {
    const Integers old(operands_[2]);
    for (std::size_t i = 0; i < entries_.size(); ++i)
      entries_[i] = static_cast<std::int64_t>(options.beta) * old[i];
  }

  const std::size_t k = sizes_of(operands_[0].shape(), operands_[1].shape(), options).k;
  const int bits = (53 - static_cast<int>(std::bit_width(k))) / 2;
  const std::vector<AnyArray> a = digits_of(operands_[0], bits);
  const std::vector<AnyArray> b = digits_of(operands_[1], bits);
  Report total;
  Report report;
  MatmulOptions plain = options;
  plain.alpha = 1;
  plain.beta = 0;
  plain.call.report = &report;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      matmul_into(team, part, a[i], b[j], plain);
      accumulate(total, std::exchange(report, {}));
      const auto weight = Int128::from_double(std::ldexp(options.alpha, bits * static_cast<int>(i + j)));
      for (auto entry = entries_.begin(); const double sum : part.read())
        *entry++ += weight * static_cast<std::int64_t>(sum);
    }
  }
  if (options.call.report != nullptr) *options.call.report = std::move(total);
  for (const Int128 entry : entries_) {
    fits_f64_ = fits_f64_ && Int128::from_double(entry.to_double()) == entry;
    fits_i64_ = fits_i64_ && static_cast<std::int64_t>(entry.low()) == entry;
  }
}

AnyArray IntegerProduct::result() const {
  const auto as = [&]<class T>(T) -> AnyArray {
    Array<T> array(shape_);
    std::ranges::transform(entries_, array.write().begin(), [](Int128 entry) {
      return std::is_integral_v<T> ? static_cast<T>(entry.low()) : static_cast<T>(entry.to_double());
    });
    return array;
  };
  return fits_i64_ && !fits_f64_ ? as(std::int64_t{}) : as(double{});
}

// C x against A (B x) modulo 2^128, for a random odd x: a wrong entry anywhere shows in its row.
Verdict IntegerProduct::verify() const {
  const Sizes sizes = sizes_of(operands_[0].shape(), operands_[1].shape(), options_);
  const Integers a(operands_[0]);
  const Integers b(operands_[1]);
  const Integers old(operands_.back());
  const auto x = [](std::size_t column) -> Int128 { return random_bits(13, column) | 1; };
  const auto beta = static_cast<std::int64_t>(options_.beta);
  Verdict verdict{true, "exact projections"};
  for (std::size_t matrix = 0, index = 0; matrix < sizes.batch; ++matrix) {
    std::vector<Int128> projected(sizes.k);
    for (std::size_t depth = 0; depth < sizes.k; ++depth) {
      for (std::size_t column = 0; column < sizes.n; ++column)
        projected[depth] += b[sizes.b_index(matrix, column, depth)] * x(column);
    }
    for (std::size_t row = 0; row < sizes.m; ++row) {
      Int128 difference = 0;
      for (std::size_t depth = 0; depth < sizes.k; ++depth)
        difference += a[sizes.a_index(matrix, row, depth)] * projected[depth];
      difference = difference * static_cast<std::int64_t>(options_.alpha);
      for (std::size_t column = 0; column < sizes.n; ++column, ++index)
        difference += ((operands_.size() == 3 ? beta * old[index] : 0) - entries_[index]) * x(column);
      if (difference != 0)
        return {false, verdict.method, fmt::format("row {} has a wrong entry", matrix * sizes.m + row)};
    }
  }
  return verdict;
}

}  // namespace polykern::workloads::matmul
