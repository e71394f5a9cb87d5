// Geometric functions.

namespace cl {

/// The same lanes, with halves as floats.
template <class V>
using ComputedVector = VectorOf<Computed<Element<V>>, lanes_in<V>>;

template <class To, class From>
CL_INLINE To with_lanes_cast(From from) {
  To to{};
  CL_FOR(i, lanes_in<To>) lane(to, i) = Element<To>(lane(from, i));
  return to;
}

template <class V>
CL_INLINE Element<V> dot(V a, V b) {
  using T = Computed<Element<V>>;
  T sum = T(lane(a, 0)) * T(lane(b, 0));
  CL_FOR(i, lanes_in<V> - 1) sum = ::fma(T(lane(a, i + 1)), T(lane(b, i + 1)), sum);
  return Element<V>(sum);
}

// Not fused, so that the cross product of a vector with itself is zero.
template <class V>
CL_INLINE V cross(V a, V b) {
  V product{};
  CL_FOR(i, 3)
  lane(product, i) =
      lane(a, (i + 1) % 3) * lane(b, (i + 2) % 3) - lane(a, (i + 2) % 3) * lane(b, (i + 1) % 3);
  return product;
}

/// Whether a sum of squares has neither overflowed nor lost digits.
template <class T>
CL_INLINE bool is_moderate(T squares) {
  return squares >= T(sizeof(T) == 4 ? 0x1p-100 : 0x1p-960) && squares < infinity<T>;
}

/// The power of two that brings a vector's squares back into range.
template <class T>
CL_INLINE T rescaling(T squares) {
  constexpr bool kSingle = sizeof(T) == 4;
  return squares < 1 ? T(kSingle ? 0x1p100 : 0x1p600) : T(kSingle ? 0x1p-66 : 0x1p-514);
}

template <class V>
CL_INLINE Element<V> length(V given) {
  auto v = with_lanes_cast<ComputedVector<V>>(given);
  auto squares = dot(v, v);
  decltype(squares) undone = 1;
  if (!is_moderate(squares)) {
    v = v * splat<decltype(v)>(rescaling(squares));
    undone = squares < 1 ? 1 / rescaling(decltype(squares)(0)) : 1 / rescaling(decltype(squares)(1));
    squares = dot(v, v);
  }
  return Element<V>(::sqrt(squares) * undone);
}

template <class V>
CL_INLINE V normalize(V given) {
  using T = Computed<Element<V>>;
  auto v = with_lanes_cast<ComputedVector<V>>(given);
  T squares = dot(v, v);
  if (!is_moderate(squares)) {
    v = v * splat<decltype(v)>(rescaling(squares));
    if (::isinf(dot(v, v))) {
      CL_FOR(i, lanes_in<V>) lane(v, i) = ::copysign(T(::isinf(lane(v, i)) ? 1 : 0), lane(v, i));
    }
    squares = dot(v, v);
    if (squares == 0) return given;
  }
  return with_lanes_cast<V>(v * splat<decltype(v)>(::rsqrt(squares)));
}

template <class V>
CL_INLINE V fast_normalize(V v) {
  const Element<V> squares = dot(v, v);
  return squares == 0 ? v : v * splat<V>(native_rsqrt<Element<V>>(squares));
}

CL_SCALAR(Element<T>, distance, (T a, T b), length(a - b))
CL_SCALAR(Element<T>, fast_length, (T v), native_sqrt<Element<T>>(dot(v, v)))
CL_SCALAR(Element<T>, fast_distance, (T a, T b), fast_length(a - b))

}  // namespace cl
