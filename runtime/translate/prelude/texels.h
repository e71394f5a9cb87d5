// How a texel's bytes and its channels' values convert, by section 8.3 of the OpenCL 1.2 specification.

namespace cl {

// With OpenCL's values.
enum class Order { r = 0x10B0, a, rg, ra, rgb, rgba, bgra, argb, intensity, luminance, rx, rgx, rgbx, depth };
enum class Channel {
  snorm8 = 0x10D0,
  snorm16,
  unorm8,
  unorm16,
  rgb565,
  rgb555,
  rgb101010,
  i8,
  i16,
  i32,
  u8,
  u16,
  u32,
  f16,
  f32
};

/// Floats or 32-bit integers, in the order in which they are stored.
template <class T>
using Channels = Vector<T, 0, 1, 2, 3>;

CL_CONSTEXPR bool is_packed(Channel type) { return type >= Channel::rgb565 && type <= Channel::rgb101010; }

/// Of the elements in a texel.
CL_CONSTEXPR int element_count(Order order) {
  if (order == Order::rgba || order == Order::bgra || order == Order::argb) return 4;
  return order == Order::rg || order == Order::ra || order == Order::rgx ? 2 : 1;
}

// clang-format off
template <Channel kType>
using Stored = If<kType == Channel::snorm8 || kType == Channel::i8, schar,
               If<kType == Channel::unorm8 || kType == Channel::u8, uchar,
               If<kType == Channel::snorm16 || kType == Channel::i16, short,
               If<kType == Channel::i32, int,
               If<kType == Channel::u32 || kType == Channel::rgb101010, uint,
               If<kType == Channel::f16, half,
               If<kType == Channel::f32, float, ushort>>>>>>>;
// clang-format on

/// Of red, green or blue in a packed texel.
CL_CONSTEXPR int packed_bits(Channel type, int channel) {
  return type == Channel::rgb101010 ? 10 : type == Channel::rgb565 && channel == 1 ? 6 : 5;
}
CL_CONSTEXPR int packed_shift(Channel type, int channel) {
  return (channel < 2 ? packed_bits(type, 2) : 0) + (channel < 1 ? packed_bits(type, 1) : 0);
}

/// From c / 2^bits to c / (2^bits - 1), correctly rounded and with no division.
CL_INLINE float stretched(float x, int bits) { return ::fma(x, 1.0f / float((1 << bits) - 1), x); }

template <class T, Channel kType, class Texel>
CL_INLINE Channels<T> decoded(Texel texel) {
  constexpr int kBits = bits_in<Stored<kType>>;
  Channels<T> values{};
  CL_FOR(i, is_packed(kType) ? 3 : lanes_in<Texel>) {
    if constexpr (!is_real<T> || kType >= Channel::i8) {
      lane(values, i) = T(lane(texel, i));
    } else if constexpr (is_packed(kType)) {
      const int bits = packed_bits(kType, i);
      lane(values, i) =
          stretched(float(texel >> packed_shift(kType, i) & ((1 << bits) - 1)) / float(1 << bits), bits);
    } else if constexpr (is_signed<Stored<kType>>) {
      lane(values, i) = ::fmax(stretched(float(lane(texel, i)) / float(1 << (kBits - 1)), kBits - 1), -1.0f);
    } else if constexpr (kBits == 8) {
      lane(values, i) = target::byte_as_fraction(bit_cast<Unsigned<Texel>>(texel), i);
    } else {
      // As the last bits of 2^7 it counts 65,536ths. That is quicker than a conversion.
      lane(values, i) = stretched(bit_cast<float>(0x43000000U | lane(texel, i)) - 0x1p7f, 16);
    }
  }
  return values;
}

/// `x * most`, rounded to nearest even: a sum this large has no bits left for a fraction.
CL_INLINE uint quantized(float x, float least, int most) {
  const float inside = least < 0 && x != x ? 0 : clamp(x, least, 1.0f);
  return bit_cast<uint>(inside * float(most) + 0x1.8p23f);
}

template <class Texel, Channel kType, class T>
CL_INLINE Texel encoded(Channels<T> values) {
  using S = Stored<kType>;
  Texel texel{};
  CL_FOR(i, is_packed(kType) ? 3 : lanes_in<Texel>) {
    if constexpr (!is_real<T> || kType >= Channel::i8) {
      lane(texel, i) = convert<T, S, true, usual>(lane(values, i));
    } else if constexpr (is_packed(kType)) {
      const int most = (1 << packed_bits(kType, i)) - 1;
      texel |= (quantized(lane(values, i), 0, most) & most) << packed_shift(kType, i);
    } else {
      lane(texel, i) = S(quantized(lane(values, i), is_signed<S> ? -1 : 0, highest<S>));
    }
  }
  return texel;
}

/// `coverage` is 1 inside the image and 0 on its border, which is the alpha of an order that ends in x.
template <class T>
CL_INLINE Channels<T> as_color(Channels<T> stored, Order order, T coverage) {
  const T first = stored.s0;
  switch (order) {
    case Order::rgba:
      return stored;
    case Order::bgra:
      return swizzle<2, 1, 0, 3>(stored);
    case Order::argb:
      return swizzle<1, 2, 3, 0>(stored);
    case Order::a:
      return {0, 0, 0, first};
    case Order::ra:
      return {first, 0, 0, stored.s1};
    case Order::intensity:
      return {first, first, first, first};
    case Order::luminance:
      return {first, first, first, 1};
    case Order::rx:
    case Order::rgx:
    case Order::rgbx:
      return {first, stored.s1, stored.s2, coverage};
    default:
      return {first, stored.s1, stored.s2, 1};
  }
}

template <class T>
CL_INLINE Channels<T> as_stored(Channels<T> color, Order order) {
  switch (order) {
    case Order::bgra:
      return swizzle<2, 1, 0, 3>(color);
    case Order::argb:
      return swizzle<3, 0, 1, 2>(color);
    case Order::a:
      return {color.s3};
    case Order::ra:
      return {color.s0, color.s3};
    default:
      return color;
  }
}

}  // namespace cl
