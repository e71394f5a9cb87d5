// Relational functions, selection and shuffles.
#pragma once

#include "opencl_c/lanewise.cuh"

namespace opencl_c {

// True is 1 for scalars and all ones for vectors.
#define OPENCL_C_TEST(name, parameters, ...)                                                              \
  template <class... A>                                                                                   \
  OPENCL_C_CONSTEXPR auto name(A... arguments) {                                                          \
    using T = detail::Real<A...>;                                                                         \
    constexpr int kTrue = detail::most_lanes<A...> == 1 ? 1 : -1;                                         \
    using Result = detail::If<kTrue == 1, int, detail::Signed<T>>;                                        \
    return detail::lanewise([] parameters -> Result { return (__VA_ARGS__) ? kTrue : 0; }, arguments...); \
  }

OPENCL_C_TEST(isequal, (T x, T y), x == y)
OPENCL_C_TEST(isnotequal, (T x, T y), x != y)
OPENCL_C_TEST(isgreater, (T x, T y), x > y)
OPENCL_C_TEST(isgreaterequal, (T x, T y), x >= y)
OPENCL_C_TEST(isless, (T x, T y), x < y)
OPENCL_C_TEST(islessequal, (T x, T y), x <= y)
OPENCL_C_TEST(islessgreater, (T x, T y), x<y || x> y)
OPENCL_C_TEST(isordered, (T x, T y), x == x && y == y)
OPENCL_C_TEST(isunordered, (T x, T y), x != x || y != y)
OPENCL_C_TEST(isnan, (T x), x != x)
OPENCL_C_TEST(isinf, (T x), ::isinf(x))
OPENCL_C_TEST(isfinite, (T x), ::isfinite(x))
OPENCL_C_TEST(isnormal, (T x), ::isfinite(x) && ::fabs(x) >= T(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022))
OPENCL_C_TEST(signbit, (T x), ::signbit(x))

namespace detail {
template <class T>
OPENCL_C_CONSTEXPR bool top_bit(T x) {
  static_assert(!is_real<T>, "a mask must be of an integer type");
  return Signed<AsInC<T>>(x) < 0;
}
}  // namespace detail

template <class V>
OPENCL_C_CONSTEXPR int any(V mask) {
  detail::AsInC<detail::Element<V>> bits = 0;
  OPENCL_C_FOR_LANES(i, detail::lanes_in<V>) bits |= detail::lane_of(mask, i);
  return detail::top_bit(bits);
}

template <class V>
OPENCL_C_CONSTEXPR int all(V mask) {
  detail::AsInC<detail::Element<V>> bits = -1;
  OPENCL_C_FOR_LANES(i, detail::lanes_in<V>) bits &= detail::lane_of(mask, i);
  return detail::top_bit(bits);
}

/// A scalar condition counts if it is not zero; a vector's lanes count by their top bit.
template <class A, class B, class Mask>
OPENCL_C_CONSTEXPR auto select(A no, B yes, Mask mask) {
  using T = detail::Common<A, B>;
  static_assert(detail::most_lanes<A, B> <= detail::lanes_in<Mask>, "select on vectors needs a vector mask");
  return detail::lanewise(
      [](T a, T b, detail::Element<Mask> c) {
        return (detail::is_vector<Mask> ? detail::top_bit(c) : c != 0) ? b : a;
      },
      no, yes, mask);
}

namespace detail {
template <class T>
OPENCL_C_CONSTEXPR T merge_bits(T a, T b, T mask) {
  if constexpr (is_real<T>) {
    return bit_cast<T>(
        merge_bits(bit_cast<Unsigned<T>>(a), bit_cast<Unsigned<T>>(b), bit_cast<Unsigned<T>>(mask)));
  } else {
    return (a & ~mask) | (b & mask);
  }
}

/// A chain of selections, because an index known only at run time would spill the vector to memory.
template <class T, int N>
OPENCL_C_CONSTEXPR T lane_at(const Vector<T, N>& vector, uint index) {
  T result = vector[0];
  OPENCL_C_FOR_LANES(i, N) {
    const T lane = vector[i];
    if (index % N == i) result = lane;
  }
  return result;
}
}  // namespace detail

OPENCL_C_FUNCTION(Common, T, bitselect, (T a, T b, T mask), merge_bits(a, b, mask))

template <class T, int M, class Index, int N>
OPENCL_C_CONSTEXPR auto shuffle(detail::Vector<T, M> x, detail::Vector<Index, N> mask) {
  return detail::lanewise([&](uint i) { return detail::lane_at(x, i); }, mask);
}

template <class T, int M, class Index, int N>
OPENCL_C_CONSTEXPR auto shuffle2(detail::Vector<T, M> x, detail::Vector<T, M> y,
                                 detail::Vector<Index, N> mask) {
  return detail::lanewise(
      [&](uint i) { return (i & M) != 0 ? detail::lane_at(y, i) : detail::lane_at(x, i); }, mask);
}

}  // namespace opencl_c
