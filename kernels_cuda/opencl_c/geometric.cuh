// Geometric functions.
#pragma once

#include "opencl_c/math.cuh"
#include "opencl_c/relational.cuh"

namespace opencl_c {

template <class A, class B>
OPENCL_C_CONSTEXPR auto dot(A a, B b) {
  detail::Real<A, B> sum = detail::lane_of(a, 0) * detail::lane_of(b, 0);
  OPENCL_C_FOR_LANES(i, (detail::most_lanes<A, B>)-1)
  sum += detail::lane_of(a, i + 1) * detail::lane_of(b, i + 1);
  return sum;
}

template <class T, int N>
  requires(N == 3 || N == 4)
OPENCL_C_CONSTEXPR auto cross(detail::Vector<T, N> a, detail::Vector<T, N> b) {
  detail::Vector<T, N> result{};
  OPENCL_C_FOR_LANES(i, 3) result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
  return result;
}

namespace detail {

/// The power of two that brings a vector into the range where its squares neither overflow nor vanish.
template <class T>
OPENCL_C_INLINE T rescaling(T squares) {
  constexpr bool kSingle = sizeof(T) == 4;
  if (squares < T(kSingle ? 0x1p-100 : 0x1p-960)) return T(kSingle ? 0x1p100 : 0x1p600);
  return ::isinf(squares) ? T(kSingle ? 0x1p-66 : 0x1p-514) : T(1);
}

}  // namespace detail

template <class V>
OPENCL_C_INLINE auto length(V v) {
  const auto squares = dot(v, v);
  const auto scale = detail::rescaling(squares);
  return scale == 1 ? sqrt(squares) : sqrt(dot(v * scale, v * scale)) / scale;
}

template <class V>
OPENCL_C_INLINE V normalize(V v) {
  using T = detail::Real<V>;
  T squares = dot(v, v);
  if (const T scale = detail::rescaling(squares); scale != 1) {
    v *= scale;
    if (::isinf(dot(v, v))) v = copysign(select(V(0), V(1), isinf(v)), v);
    squares = dot(v, v);
    if (squares == 0) return v;
  }
  return v * rsqrt(squares);
}

template <class A, class B>
OPENCL_C_INLINE auto distance(A a, B b) {
  return length(a - b);
}

template <class V>
OPENCL_C_INLINE auto fast_length(V v) {
  return native_sqrt(dot(v, v));
}

template <class A, class B>
OPENCL_C_INLINE auto fast_distance(A a, B b) {
  return fast_length(a - b);
}

template <class V>
OPENCL_C_INLINE V fast_normalize(V v) {
  const auto squares = dot(v, v);
  return squares == 0 ? v : v * rsqrt(squares);
}

}  // namespace opencl_c
