// Directed rounding and halves, without changing the floating-point environment.

namespace cl::target {

CL_INLINE int floor_saturated(float x) {
  const float whole = libm::floor(elementary::limited(x != x ? 0 : x, -0x1p31f, 0x1.fffffep30f));
  return x >= 0x1p31f ? highest<int> : int(whole);
}

/// One of a word's bytes over 255, correctly rounded: the first product is exact, and the second is small.
CL_INLINE float byte_as_fraction(uint word, int index) {
  const float byte = float(int(word >> 8 * index & 0xff));
  return elementary::mad(byte, 0x1.01p-8f, byte * 0x1.010102p-24f);
}

/// What to add to the bits of the nearest number for those of the one that a mode wants. `grew` and `shrank`
/// say what rounding to nearest did to the magnitude.
template <Rounding kMode>
CL_INLINE int step_from_nearest(bool negative, bool grew, bool shrank) {
  if constexpr (kMode == usual || kMode == rte) return 0;
  const int outwards = shrank ? 1 : 0, inwards = grew ? -1 : 0;
  if constexpr (kMode == rtz) return inwards;
  return negative == (kMode == rtn) ? outwards : inwards;
}

/// To a float or a double that may not hold it, in a mode other than to nearest.
template <class To, Rounding kMode, class From>
CL_INLINE To rounded(From x) {
  const To nearest = To(x), size = libm::fabs(nearest);
  const bool negative = x < 0;
  int step;
  if constexpr (is_real<From>) {
    step = step_from_nearest<kMode>(negative, size > libm::fabs(x), size < libm::fabs(x));
  } else {
    using Magnitude = Unsigned<From>;
    const Magnitude exact = negative ? -Magnitude(x) : Magnitude(x);
    const bool fits = size < 2 * To(Magnitude(1) << (bits_in<From> - 1));
    const Magnitude held = fits ? Magnitude(size) : highest<Magnitude>;
    step = step_from_nearest<kMode>(negative, !fits | (held > exact), held < exact);
  }
  return elementary::from_bits(elementary::bits_of(nearest) + step);
}

// Halves, as their bits.
CL_INLINE float from_half(ushort bits) {
  using elementary::bits_of, elementary::from_bits;
  const uint size = bits & 0x7fff;
  const uint normal = (size << 13) + ((size >= 0x7c00 ? 255U - 31 : 127U - 15) << 23);
  const uint subnormal = bits_of(float(int(size)) * 0x1p-24f);
  return from_bits((size < 0x400 ? subnormal : normal) | uint(bits & 0x8000) << 16);
}

template <Rounding kMode, class T>
CL_INLINE ushort to_half(T x) {
  using elementary::bits_of, elementary::from_bits;
  constexpr int kFractionBits = sizeof(T) == 4 ? 23 : 52;
  constexpr T kLeastNormal = T(0x1p-14), kLeastOverflow = 65520;
  const T magnitude = libm::fabs(x);
  const T size = magnitude < kLeastOverflow ? magnitude : kLeastOverflow;

  // The rounder's last place is the half's, so adding it rounds, and the sum's last bits are the significand.
  const Unsigned<T> binade = bits_of(size > kLeastNormal ? size : kLeastNormal) & bits_of(infinity<T>);
  const T rounder = from_bits(binade) * T(1ULL << (kFractionBits - 10));
  const T sum = size + rounder, nearest = sum - rounder;
  const Unsigned<T> exponent = (binade - bits_of(kLeastNormal)) >> (kFractionBits - 10);
  const Unsigned<T> finite =
      exponent + (bits_of(sum) & 0xfff) + step_from_nearest<kMode>(x < 0, size < nearest, nearest < size);

  const Unsigned<T> sign = bits_of(x) >> (bits_in<T> - 16) & 0x8000;
  return ushort(x != x ? 0x7fff : sign | (magnitude == infinity<T> ? 0x7c00 : finite));
}

/// The sum is inexact only where the product is too small to bring it near a tie, so it may round twice.
CL_INLINE ushort half_fma(ushort a, ushort b, ushort c) {
  return to_half<rte>(double(from_half(a) * from_half(b)) + from_half(c));
}

CL_INLINE uint two_half_fmas(uint a, uint b, uint c) {
  return half_fma(a, b, c) | uint(half_fma(a >> 16, b >> 16, c >> 16)) << 16;
}

}  // namespace cl::target
