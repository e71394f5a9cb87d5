#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

#include "host/workloads/sht/extended.hpp"
#include "host/workloads/sht/workload.hpp"

namespace polykern::workloads::sht {
namespace {

using Complex = std::complex<Extended>;
constexpr std::size_t kSamples = 6;

// An array of either precision, real or complex.
class Numbers {
 public:
  explicit Numbers(const AnyArray& array) : bytes_(array.read_bytes()), type_(array.dtype()) {}

  std::complex<double> operator[](std::size_t index) const {
    if (type_ == DType::f32) return at<float>(index);
    if (type_ == DType::f64) return at<double>(index);
    return type_ == DType::c64 ? std::complex<double>(at<std::complex<float>>(index))
                               : at<std::complex<double>>(index);
  }

  // Of the finite numbers, so that a NaN which the transform ignores cannot spoil a bound.
  Extended norm(std::size_t first, std::size_t count) const {
    Extended sum = 0;
    for (std::size_t index = first; index < first + count; ++index) {
      const Extended square = std::norm(Complex((*this)[index]));
      if (std::isfinite(square)) sum += square;
    }
    return std::sqrt(sum);
  }

 private:
  template <class T>
  T at(std::size_t index) const {
    return reinterpret_cast<const T*>(bytes_.data())[index];
  }

  HostView<const std::byte> bytes_;
  DType type_;
};

// For a level of that size. In f64 the rounding of the nodes leads, and in f32 that of the sums. Each term
// may also underflow.
Extended tolerance(const ShtOptions& options, Extended size) {
  const auto terms = static_cast<double>(options.nlat + options.nlon);
  const auto degrees = static_cast<double>(options.truncation);
  if (options.precision == DType::f32)
    return 1e-6 * std::sqrt(terms) * size + terms * std::numeric_limits<float>::min();
  return 2e-15 * (terms + 50 + degrees * degrees / 4) * size + terms * std::numeric_limits<double>::min();
}

// P(n, m) for n from m to the truncation.
std::vector<Extended> legendre_values(std::size_t truncation, std::size_t m, Extended latitude) {
  const auto epsilon = [m](std::size_t n) {
    return std::sqrt(Extended(n * n - m * m) / (4 * Extended(n * n) - 1));
  };
  const Extended sine = std::sin(latitude);
  const Extended cosine = std::cos(latitude);
  Extended value = 1 / std::sqrt(4 * kPi);
  for (std::size_t k = 1; k <= m; ++k) value *= -cosine * std::sqrt(1 + Extended{0.5} / Extended(k));
  std::vector<Extended> values;
  Extended before = 0;
  for (std::size_t n = m; n <= truncation; ++n) {
    values.push_back(value);
    before = std::exchange(value, (sine * value - epsilon(n) * before) / epsilon(n + 1));
  }
  return values;
}

// From the first of `count` places to the last.
std::size_t sampled(std::size_t sample, std::size_t count) { return sample * (count - 1) / (kSamples - 1); }

class Definition {
 public:
  Definition(const ShtPlan& plan, const AnyArray& to, const AnyArray& from)
      : plan_(plan), sizes_(plan.options()), to_(to), from_(from) {
    for (std::size_t k = 0; k < sizes_.nlon; ++k)
      roots_.push_back(std::polar(Extended{1}, 2 * kPi * Extended(k) / Extended(sizes_.nlon)));
  }

  std::string fault_in_ring(std::size_t level, std::size_t ring) {
    std::vector<Complex> waves(sizes_.truncation + 1);
    for (std::size_t m = 0; m < waves.size(); ++m) {
      std::size_t index = first_coefficient(level, m);
      for (const Extended value : legendre_values(sizes_.truncation, m, plan_.latitudes()[ring]))
        waves[m] += value * Complex(from_[index++]);
    }
    const Extended bound =
        tolerance(sizes_, from_.norm(first_coefficient(level, 0), coefficient_count(sizes_.truncation)));
    for (std::size_t k = 0; k < sizes_.nlon; ++k) {
      Extended sum = waves[0].real();
      for (std::size_t m = 1; m < waves.size(); ++m)
        sum += 2 * (waves[m] * roots_[m * k % sizes_.nlon]).real();
      const double found = to_[(level * sizes_.nlat + ring) * sizes_.nlon + k].real();
      if (can_judge(sum) && !(std::abs(found - sum) <= bound))
        return fmt::format("point ({}, {}, {}) is {}, not {}", level, ring, k, found,
                           static_cast<double>(sum));
    }
    return {};
  }

  std::string fault_in_order(std::size_t level, std::size_t m) {
    const std::size_t points = sizes_.nlat * sizes_.nlon;
    std::vector<Complex> sums(sizes_.truncation + 1 - m);
    for (std::size_t ring = 0; ring < sizes_.nlat; ++ring) {
      Complex wave = 0;
      for (std::size_t k = 0; k < sizes_.nlon; ++k)
        wave += Extended{from_[level * points + ring * sizes_.nlon + k].real()} *
                std::conj(roots_[m * k % sizes_.nlon]);
      wave *= 2 * kPi * plan_.weights()[ring] / Extended(sizes_.nlon);
      const std::vector<Extended> values = legendre_values(sizes_.truncation, m, plan_.latitudes()[ring]);
      for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += values[row] * wave;
    }
    const Extended bound = tolerance(sizes_, from_.norm(level * points, points) / std::sqrt(points));
    for (std::size_t row = 0; row < sums.size(); ++row) {
      const Extended error = std::abs(Complex(to_[first_coefficient(level, m) + row]) - sums[row]);
      if (can_judge(std::abs(sums[row])) && !(error <= bound))
        return fmt::format("on level {}, degree {} of order {} is off by {}", level, m + row, m,
                           static_cast<double>(error));
    }
    return {};
  }

  bool judged_any() const { return judged_any_; }

 private:
  bool can_judge(Extended expected) {
    judged_any_ = judged_any_ || std::isfinite(expected);
    return std::isfinite(expected);
  }

  std::size_t first_coefficient(std::size_t level, std::size_t m) const {
    return level * coefficient_count(sizes_.truncation) + m * (2 * sizes_.truncation + 3 - m) / 2;
  }

  const ShtPlan& plan_;
  const ShtOptions& sizes_;
  Numbers to_;
  Numbers from_;
  std::vector<Complex> roots_;
  bool judged_any_ = false;
};

}  // namespace

Verdict verify(const ShtPlan& plan, Direction direction, const AnyArray& to, const AnyArray& from) {
  const ShtOptions& sizes = plan.options();
  Definition definition(plan, to, from);
  const bool by_ring = direction == Direction::synthesis;
  std::string fault;
  for (std::size_t sample = 0; sample < kSamples && fault.empty(); ++sample) {
    const std::size_t level = sampled(sample, sizes.levels);
    fault = by_ring ? definition.fault_in_ring(level, sampled(sample, sizes.nlat))
                    : definition.fault_in_order(level, sampled(sample, sizes.truncation + 1));
  }
  if (!definition.judged_any())
    return {.right = true,
            .method = "nothing could be checked, since every level sampled has a NaN or an infinity",
            .conclusive = false};
  return {fault.empty(), by_ring ? "sampled rings" : "sampled orders", fault};
}

Verdict verify_return(const ShtOptions& options, const AnyArray& returned, const AnyArray& coefficients) {
  const Numbers found(returned);
  const Numbers expected(coefficients);
  const Extended bound =
      tolerance(options, expected.norm(0, coefficients.size()) / std::sqrt(coefficients.size()));
  Verdict verdict{true, "round trip"};
  for (std::size_t index = 0; index < coefficients.size() && verdict.right; ++index) {
    const double error = std::abs(found[index] - expected[index]);
    verdict.right = error <= bound;
    if (!verdict.right) verdict.detail = fmt::format("coefficient {} came back off by {}", index, error);
  }
  return verdict;
}

}  // namespace polykern::workloads::sht
