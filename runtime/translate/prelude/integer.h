// Integer functions, and min, max and clamp, which take real numbers too.

namespace cl {

#define CL_SCALAR(Result, name, parameters, ...) \
  template <class T>                             \
  CL_INLINE Result name parameters {             \
    return __VA_ARGS__;                          \
  }

template <class T>
CL_INLINE T min(T x, T y) {
  if constexpr (is_real<T>)
    return T(::fmin(Computed<T>(x), Computed<T>(y)));
  else
    return y < x ? y : x;
}

template <class T>
CL_INLINE T max(T x, T y) {
  if constexpr (is_real<T>)
    return T(::fmax(Computed<T>(x), Computed<T>(y)));
  else
    return x < y ? y : x;
}

CL_SCALAR(T, clamp, (T x, T low, T high), cl::min(cl::max(x, low), high))

/// The integer of type T nearest to the integer x.
template <class T, class From>
CL_CONSTEXPR T saturated(From x) {
  if (is_signed<From> && x < From(0)) return slong(x) < slong(lowest<T>) ? lowest<T> : T(x);
  return ulong(x) > ulong(highest<T>) ? highest<T> : T(x);
}

/// Twice as wide as T, which has at most 32 bits.
template <class T>
using Wide = If<is_signed<T>, SignedOfSize<2 * sizeof(T)>, UnsignedOfSize<2 * sizeof(T)>>;

template <class T>
CL_INLINE T add_sat(T x, T y) {
  if (y > 0) return x > highest<T> - y ? highest<T> : x + y;
  return x < lowest<T> - y ? lowest<T> : x + y;
}

template <class T>
CL_INLINE T sub_sat(T x, T y) {
  if (y > 0) return x < lowest<T> + y ? lowest<T> : x - y;
  return x > highest<T> + y ? highest<T> : x - y;
}

template <class T>
CL_INLINE T mul_hi(T x, T y) {
  if constexpr (sizeof(T) < 8)
    return Wide<T>(x) * Wide<T>(y) >> bits_in<T>;
  else
    return target::high_product(x, y);
}

template <class T>
CL_INLINE T mad_sat(T x, T y, T z) {
  if constexpr (sizeof(T) < 8) {
    return saturated<T>(Wide<T>(Wide<T>(x) * Wide<T>(y) + z));
  } else {
    const ulong low = ulong(x) * ulong(y) + ulong(z);
    const T high = mul_hi(x, y) + (low < ulong(z)) - (is_signed<T> && slong(z) < 0);
    if (high == (is_signed<T> ? T(slong(low) >> 63) : 0)) return low;
    return is_signed<T> && slong(high) < 0 ? lowest<T> : highest<T>;
  }
}

template <class T>
CL_INLINE T rotate(T x, T count) {
  constexpr uint kMask = bits_in<T> - 1;
  const Word<T> bits = Unsigned<T>(x);
  return bits << (uint(count) & kMask) | bits >> (-uint(count) & kMask);
}

CL_SCALAR(Unsigned<T>, abs, (T x), x < 0 ? -Word<T>(x) : Word<T>(x))
CL_SCALAR(Unsigned<T>, abs_diff, (T x, T y), Word<T>(cl::max(x, y)) - Word<T>(cl::min(x, y)))
CL_SCALAR(T, hadd, (T x, T y), (x & y) + ((x ^ y) >> 1))
CL_SCALAR(T, rhadd, (T x, T y), (x | y) - ((x ^ y) >> 1))
CL_SCALAR(T, mad_hi, (T x, T y, T z), Word<T>(mul_hi(x, y)) + Word<T>(z))
CL_SCALAR(T, popcount, (T x), target::count_ones(Word<T>(Unsigned<T>(x))))
CL_SCALAR(T, clz, (T x), target::leading_zeros(Word<T>(Unsigned<T>(x))) - (bits_in<Word<T>> - bits_in<T>))
CL_SCALAR(T, ctz, (T x), popcount(T(~Word<T>(x) & (Word<T>(x) - 1))))
CL_SCALAR(Wide<T>, upsample, (T high, Unsigned<T> low), ulong(high) << bits_in<T> | low)

// For clang's __builtin_ffs and __builtin_bswap32.
CL_SCALAR(T, first_set, (T x), x == 0 ? 0 : ctz(x) + 1)
template <class T>
CL_INLINE T bytes_reversed(T x) {
  T reversed = 0;
  CL_FOR(i, int(sizeof(T))) reversed = reversed << 8 | (x >> 8 * i & 0xff);
  return reversed;
}

// Defined only for factors that fit 24 bits, where the full product is the same, and faster.
CL_SCALAR(T, mul24, (T x, T y), uint(x) * uint(y))
CL_SCALAR(T, mad24, (T x, T y, T z), uint(x) * uint(y) + uint(z))

}  // namespace cl
