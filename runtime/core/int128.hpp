#pragma once

#include <hwy/base.h>

#include <compare>
#include <concepts>
#include <cstdint>
#include <string>

namespace polykern::core {

/// A signed integer that wraps round modulo 2^128. MSVC has no __int128.
class Int128 {
 public:
  Int128() = default;
  template <std::integral T>
  Int128(T value) : high_(value < T{0} ? -1 : 0), low_(static_cast<std::uint64_t>(value)) {}
  /// `whole` has no fraction, and is in range.
  static Int128 from_double(double whole);

  std::uint64_t high() const { return static_cast<std::uint64_t>(high_); }
  std::uint64_t low() const { return low_; }
  /// The nearest.
  double to_double() const;
  std::string text() const;

  friend auto operator<=>(const Int128&, const Int128&) = default;
  friend Int128 operator+(Int128 a, Int128 b) {
    const std::uint64_t low = a.low_ + b.low_;
    return {a.high() + b.high() + (low < a.low_ ? 1 : 0), low};
  }
  friend Int128 operator-(Int128 a, Int128 b) {
    return {a.high() - b.high() - (a.low_ < b.low_ ? 1 : 0), a.low_ - b.low_};
  }
  friend Int128 operator*(Int128 a, Int128 b) {
    std::uint64_t high = 0;
    const std::uint64_t low = hwy::Mul128(a.low_, b.low_, &high);
    return {high + a.high() * b.low_ + a.low_ * b.high(), low};
  }
  /// Rounds towards zero.
  friend Int128 operator/(Int128 a, Int128 b);
  Int128 operator-() const { return Int128() - *this; }
  Int128& operator+=(Int128 other) { return *this = *this + other; }
  friend Int128 abs(Int128 a) { return a.high_ < 0 ? -a : a; }

 private:
  Int128(std::uint64_t high, std::uint64_t low) : high_(static_cast<std::int64_t>(high)), low_(low) {}

  std::int64_t high_ = 0;
  std::uint64_t low_ = 0;
};

}  // namespace polykern::core
