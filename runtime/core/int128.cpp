#include "runtime/core/int128.hpp"

#include <bit>
#include <cmath>

namespace polykern::core {

Int128 Int128::from_double(double whole) {
  const double size = std::abs(whole);
  const Int128 value(static_cast<std::uint64_t>(size * 0x1p-64),
                     static_cast<std::uint64_t>(std::fmod(size, 0x1p64)));
  return whole < 0 ? -value : value;
}

double Int128::to_double() const {
  const Int128 size = abs(*this);
  const double sign = high_ < 0 ? -1 : 1;
  if (size.high_ == 0) return sign * static_cast<double>(size.low_);
  // The leading 64 bits, of which the last also stands for all below it, so that there is one rounding.
  const int spare = std::countl_zero(size.high());
  const std::uint64_t leading =
      size.high() << spare | size.low_ >> 1 >> (63 - spare) | (size.low_ << spare != 0 ? 1 : 0);
  return sign * std::ldexp(static_cast<double>(leading), 64 - spare);
}

std::string Int128::text() const {
  std::string digits;
  Int128 rest = *this;
  do {
    const Int128 tens = rest / 10;
    digits.insert(digits.begin(), static_cast<char>('0' + abs(rest - tens * 10).low_));
    rest = tens;
  } while (rest != 0);
  return high_ < 0 ? '-' + digits : digits;
}

Int128 operator/(Int128 a, Int128 b) {
  const Int128 dividend = abs(a);
  const Int128 divisor = abs(b);
  Int128 quotient;
  Int128 rest;
  for (int bit = 127; bit >= 0; --bit) {
    rest = rest + rest + ((bit >= 64 ? dividend.high() : dividend.low_) >> bit % 64 & 1);
    const bool fits = rest.high_ < 0 || rest >= divisor;
    if (fits) rest = rest - divisor;
    quotient = quotient + quotient + (fits ? 1 : 0);
  }
  return (a.high_ < 0) != (b.high_ < 0) ? -quotient : quotient;
}

}  // namespace polykern::core
