// The complex functions that the standard library lacks, or defines otherwise than the array API standard and
// NumPy do. The devices' versions, in kernels_cl/arrays/complex.h, have no such library to build on.
#pragma once

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <numbers>

namespace polykern::arrays::definition {

// g++ 12 fuses products into a sum beside a difference, though contraction is off. This hides the difference.
template <typename R>
R negated(R x) {
  using Bits = std::conditional_t<sizeof(R) == 8, std::uint64_t, std::uint32_t>;
  return std::bit_cast<R>(std::bit_cast<Bits>(x) ^ std::bit_cast<Bits>(-R{0}));
}

// Unlike operator*, it does not recover infinities from NaNs.
template <typename R>
std::complex<R> multiply(std::complex<R> a, std::complex<R> b) {
  return {a.real() * b.real() + negated(a.imag()) * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// Smith's method, rounded as in NumPy.
template <typename R>
std::complex<R> divide(std::complex<R> a, std::complex<R> b) {
  if (std::abs(b.real()) >= std::abs(b.imag())) {
    if (b.real() == 0) return {a.real() / std::abs(b.real()), a.imag() / std::abs(b.real())};
    const R ratio = b.imag() / b.real(), scale = 1 / (b.real() + b.imag() * ratio);
    return {(a.real() + a.imag() * ratio) * scale, (a.imag() + negated(a.real()) * ratio) * scale};
  }
  const R ratio = b.real() / b.imag(), scale = 1 / (b.imag() + b.real() * ratio);
  return {(a.real() * ratio + a.imag()) * scale, (a.imag() * ratio + negated(a.real())) * scale};
}

template <typename R>
std::complex<R> sign(std::complex<R> z) {
  constexpr R nan = std::numeric_limits<R>::quiet_NaN();
  const R x = z.real(), y = z.imag();
  if (std::isnan(x) || std::isnan(y) || (std::isinf(x) && std::isinf(y))) return {nan, nan};
  if (x == 0 && y == 0) return {};
  if (std::isinf(x)) return {std::copysign(R{1}, x), 0 * y};
  if (std::isinf(y)) return {0 * x, std::copysign(R{1}, y)};
  // |z| itself may overflow or be subnormal.
  const std::complex<R> scaled = z / std::fmax(std::abs(x), std::abs(y));
  return scaled / std::hypot(scaled.real(), scaled.imag());
}

template <typename R>
std::complex<R> expm1(std::complex<R> z) {
  const R x = z.real(), y = z.imag();
  if (y == 0) return {x == 0 ? 0 : std::expm1(x), y};
  if (!(std::abs(x) < 1)) return std::exp(z) - R{1};
  const R sine = std::sin(y / 2);
  return {std::fma(std::expm1(x), std::cos(y), -2 * sine * sine), std::exp(x) * std::sin(y)};
}

template <typename R>
std::complex<R> log1p(std::complex<R> z) {
  const R x = z.real(), y = z.imag();
  if (!(std::abs(x) < 0.5 && std::abs(y) < 0.5)) return std::log(std::complex<R>{1 + x, y});
  return {std::log1p(std::fma(y, y, std::fma(x, x, 2 * x))) / 2, std::atan2(y, 1 + x)};
}

template <typename R>
std::complex<R> log2(std::complex<R> z) {
  return std::log(z) * std::numbers::log2e_v<R>;
}

// For n > 0. It never multiplies by 1 + 0i, which would turn an infinite part into a NaN.
template <typename R>
std::complex<R> whole_power(std::complex<R> z, int n) {
  for (; n % 2 == 0; n /= 2) z = definition::multiply(z, z);
  std::complex<R> product = z;
  for (n /= 2; n != 0; n /= 2) {
    z = definition::multiply(z, z);
    if (n % 2 != 0) product = definition::multiply(product, z);
  }
  return product;
}

template <typename R>
std::complex<R> pow(std::complex<R> a, std::complex<R> b) {
  if (b == R{0}) return 1;
  if (a == R{0} && b.real() > 0) return {};
  if (b.imag() != 0 || std::abs(b.real()) > 100 || b.real() != std::trunc(b.real()))
    return std::exp(definition::multiply(b, std::log(a)));
  const int n = static_cast<int>(std::abs(b.real()));
  const std::complex<R> power = whole_power(a, n);
  if (b.real() > 0) return power;
  // Inverting last is the more accurate, unless the power is out of range.
  if (std::isnormal(std::abs(power.real()) + std::abs(power.imag()))) return definition::divide<R>(1, power);
  return whole_power(definition::divide<R>(1, a), n);
}

// The rest are Kahan's forms. MinGW-w64's library has the textbook ones, which cancel and overflow.

template <typename R>
std::complex<R> times_i(std::complex<R> z) {
  return {-z.imag(), z.real()};
}

template <typename R>
std::complex<R> over_i(std::complex<R> z) {
  return {z.imag(), -z.real()};
}

// At infinity the standard gives the zero the sign of y, where C gives it that of sin 2y.
template <typename R>
std::complex<R> tanh(std::complex<R> z) {
  constexpr R nan = std::numeric_limits<R>::quiet_NaN();
  const R x = z.real(), y = z.imag();
  if (y == 0) return {std::tanh(x), y};
  if (std::isinf(x)) return {std::copysign(R{1}, x), std::copysign(R{0}, y)};
  if (!std::isfinite(y)) return {x == 0 ? x : nan, nan};
  const R sine = std::sin(y), cosine = std::cos(y);
  if (std::abs(x) > 20) return {std::copysign(R{1}, x), 4 * sine * cosine * std::exp(-2 * std::abs(x))};
  const R s = std::sinh(x), below = s * s + cosine * cosine;
  return {s * std::cosh(x) / below, sine * cosine / below};
}

// Infinite, or so large that 1 vanishes beside its square.
template <typename R>
bool is_far(std::complex<R> z) {
  return std::fmax(std::abs(z.real()), std::abs(z.imag())) > 1 / std::numeric_limits<R>::epsilon();
}

// The imaginary part of asin z, and the roots of 1 - z and 1 + z, from which the real parts of asin and acos
// come.
template <typename R>
struct ArcParts {
  explicit ArcParts(std::complex<R> z)
      : minus(std::sqrt(std::complex<R>(1 - z.real(), -z.imag()))),
        plus(std::sqrt(std::complex<R>(1 + z.real(), z.imag()))) {
    const R log_of_twice = std::log(std::hypot(z.real() / 2, z.imag() / 2)) + 2 * std::numbers::ln2_v<R>;
    height = z.real() == 0 ? std::asinh(z.imag())
             : is_far(z)   ? std::copysign(log_of_twice, z.imag())
                           : std::asinh(minus.real() * plus.imag() - minus.imag() * plus.real());
  }
  std::complex<R> minus, plus;
  R height;
};

template <typename R>
std::complex<R> asin(std::complex<R> z) {
  const auto [minus, plus, height] = ArcParts(z);
  if (z.real() == 0) return {z.real(), height};
  const R across = is_far(z) ? std::abs(z.imag()) : minus.real() * plus.real() - minus.imag() * plus.imag();
  return {std::atan2(z.real(), across), height};
}

template <typename R>
std::complex<R> acos(std::complex<R> z) {
  const auto [minus, plus, height] = ArcParts(z);
  if (z.real() == 0) return {std::numbers::pi_v<R> / 2, -height};
  return {is_far(z) ? std::atan2(std::abs(z.imag()), z.real()) : 2 * std::atan2(minus.real(), plus.real()),
          -height};
}

template <typename R>
std::complex<R> atanh(std::complex<R> z) {
  constexpr R nan = std::numeric_limits<R>::quiet_NaN(), right_angle = std::numbers::pi_v<R> / 2;
  const R x = std::abs(z.real()), y = std::abs(z.imag());
  const auto signed_as_z = [&](R real, R imaginary) {
    return std::complex<R>(std::copysign(real, z.real()), std::copysign(imaginary, z.imag()));
  };
  if (std::isinf(x) || std::isinf(y)) return signed_as_z(0, std::isnan(y) ? y : right_angle);
  if (std::isnan(x) || std::isnan(y)) return signed_as_z(x == 0 ? 0 : nan, nan);
  if (const R half = std::hypot(x / 2, y / 2); is_far(z))
    return signed_as_z(x / half / half / 4, right_angle);
  const bool square_underflows = x == 1 && y < std::numeric_limits<R>::epsilon();
  return signed_as_z(square_underflows ? (std::numbers::ln2_v<R> - std::log(y)) / 2
                                       : std::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4,
                     std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

template <typename R>
std::complex<R> acosh(std::complex<R> z) {
  const std::complex<R> w = definition::acos(z);
  return {std::abs(w.imag()), std::copysign(w.real(), z.imag())};
}

template <typename R>
std::complex<R> asinh(std::complex<R> z) {
  return over_i(definition::asin(times_i(z)));
}

template <typename R>
std::complex<R> atan(std::complex<R> z) {
  return over_i(definition::atanh(times_i(z)));
}

template <typename R>
std::complex<R> tan(std::complex<R> z) {
  return over_i(definition::tanh(times_i(z)));
}

}  // namespace polykern::arrays::definition
