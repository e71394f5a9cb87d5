// Integer functions, and min, max and clamp, which take floating-point numbers too.
#pragma once

#include "opencl_c/lanewise.cuh"

namespace opencl_c {
namespace detail {

template <class T>
OPENCL_C_CONSTEXPR T smaller(T x, T y) {
  if constexpr (is_real<T>)
    return ::fmin(x, y);
  else
    return y < x ? y : x;
}

template <class T>
OPENCL_C_CONSTEXPR T larger(T x, T y) {
  if constexpr (is_real<T>)
    return ::fmax(x, y);
  else
    return x < y ? y : x;
}

/// The integer of type T nearest to the integer x.
template <class T, class From>
OPENCL_C_CONSTEXPR T saturate(From x) {
  if (is_signed<From> && x < From(0)) return long(x) < long(lowest<T>) ? lowest<T> : T(x);
  return ulong(x) > ulong(highest<T>) ? highest<T> : T(x);
}

template <class T>
OPENCL_C_CONSTEXPR T add_saturated(T x, T y) {
  if (y > 0) return x > highest<T> - y ? highest<T> : x + y;
  return x < lowest<T> - y ? lowest<T> : x + y;
}

template <class T>
OPENCL_C_CONSTEXPR T subtract_saturated(T x, T y) {
  if (y > 0) return x < lowest<T> + y ? lowest<T> : x - y;
  return x > highest<T> + y ? highest<T> : x - y;
}

/// Twice as wide as T, which has at most 32 bits.
template <class T>
using Wide = If<is_signed<T>, SignedOfSize<2 * sizeof(T)>, UnsignedOfSize<2 * sizeof(T)>>;

template <class T>
OPENCL_C_CONSTEXPR T high_product(T x, T y) {
  if constexpr (sizeof(T) < 8)
    return Wide<T>(x) * Wide<T>(y) >> bits_in<T>;
  else if constexpr (is_signed<T>)
    return ::__mul64hi(x, y);
  else
    return ::__umul64hi(x, y);
}

template <class T>
OPENCL_C_CONSTEXPR T multiply_add_saturated(T x, T y, T z) {
  if constexpr (sizeof(T) < 8) {
    return saturate<T>(Wide<T>(Wide<T>(x) * Wide<T>(y) + z));
  } else {
    const ulong low = ulong(x) * ulong(y) + ulong(z);
    const T high = high_product(x, y) + (low < ulong(z)) - (is_signed<T> && long(z) < 0);
    if (high == (is_signed<T> ? T(long(low) >> 63) : 0)) return low;
    return is_signed<T> && long(high) < 0 ? lowest<T> : highest<T>;
  }
}

template <class U>
OPENCL_C_CONSTEXPR U rotate_left(U x, uint count) {
  constexpr uint kMask = bits_in<U> - 1;
  return x << (count & kMask) | x >> (-count & kMask);
}

}  // namespace detail

OPENCL_C_FUNCTION(Common, T, min, (T x, T y), smaller(x, y))
OPENCL_C_FUNCTION(Common, T, max, (T x, T y), larger(x, y))
OPENCL_C_FUNCTION(Common, T, clamp, (T x, T low, T high), smaller(larger(x, low), high))

// The `| 0` rejects floating-point arguments, as OpenCL does.
OPENCL_C_FUNCTION(Common, Unsigned<T>, abs, (T x), (x | 0) > 0 ? Unsigned<T>(x) : -Unsigned<T>(x))
OPENCL_C_FUNCTION(Common, Unsigned<T>, abs_diff, (T x, T y),
                  Unsigned<T>(larger(x, y) | 0) - Unsigned<T>(smaller(x, y)))
OPENCL_C_FUNCTION(Common, T, add_sat, (T x, T y), add_saturated(x, y))
OPENCL_C_FUNCTION(Common, T, sub_sat, (T x, T y), subtract_saturated(x, y))
OPENCL_C_FUNCTION(Common, T, hadd, (T x, T y), (x >> 1) + (y >> 1) + (x & y & 1))
OPENCL_C_FUNCTION(Common, T, rhadd, (T x, T y), (x >> 1) + (y >> 1) + ((x | y) & 1))
OPENCL_C_FUNCTION(Common, T, mul_hi, (T x, T y), high_product(x, y))
OPENCL_C_FUNCTION(Common, T, mad_hi, (T x, T y, T z), Unsigned<T>(high_product(x, y)) + z)
OPENCL_C_FUNCTION(Common, T, mad_sat, (T x, T y, T z), multiply_add_saturated(x, y, z))
OPENCL_C_FUNCTION(Common, T, rotate, (Unsigned<T> x, uint count), rotate_left(x, count))
OPENCL_C_FUNCTION(Common, T, popcount, (Unsigned<T> x), sizeof(T) == 8 ? ::__popcll(x) : ::__popc(x))
OPENCL_C_FUNCTION(Common, T, clz, (Unsigned<T> x),
                  sizeof(T) == 8 ? ::__clzll(x) : ::__clz(x) - (32 - bits_in<T>))

// Defined only for factors that fit 24 bits, where the full product is the same, and faster.
OPENCL_C_FUNCTION(Common, T, mul24, (uint x, uint y), x* y)
OPENCL_C_FUNCTION(Common, T, mad24, (uint x, uint y, uint z), x* y + z)

template <class High, class Low>
OPENCL_C_CONSTEXPR auto upsample(High high, Low low) {
  using T = detail::Element<High>;
  return detail::lanewise(
      [](T h, detail::Unsigned<T> l) { return detail::Wide<T>(ulong(h) << detail::bits_in<T> | l); }, high,
      low);
}

}  // namespace opencl_c
