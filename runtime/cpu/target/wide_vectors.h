// Vectors of 8 and 16 lanes are a kernel's own SIMD. g++ does not put their lanes back together reliably, so
// it keeps them whole, and these overloads follow the prelude. Shorter ones stay scalars, which lets it
// vectorize across work-items.

#ifdef CL_NATIVE_VECTOR
namespace cl {

template <class T, int... I>
concept IsNative = sizeof...(I) >= 8 && !is_same<T, half>;

/// A loop that is not unrolled, since the loop vectorizer is the one that knows conversions and conditions.
template <class F, class V, class... More>
CL_INLINE auto each_lane(F function, V first, More... more) {
  using Result = VectorOf<decltype(function(at<0>(first), at<0>(more)...)), lanes_in<V>>;
  Box<Element<Result>[lanes_in<V>]> results;
  const auto fill = CL_LAMBDA(auto... operands) {
#pragma GCC unroll 1
    for (int i = 0; i < lanes_in<V>; ++i) results.value[i] = function(operands.value[i]...);
  };
  fill(bit_cast<Box<Element<V>[lanes_in<V>]>>(first), bit_cast<Box<Element<More>[lanes_in<V>]>>(more)...);
  return bit_cast<Result>(results);
}

template <auto F, class A, int... I>
  requires IsNative<A, I...>
CL_INLINE auto lanewise(Vector<A, I...> a) {
  return each_lane(CL_LAMBDA(A x) { return F(x); }, a);
}
template <auto F, class A, class B, int... I>
  requires IsNative<A, I...>
CL_INLINE auto lanewise(Vector<A, I...> a, Vector<B, I...> b) {
  return each_lane(CL_LAMBDA(A x, B y) { return F(x, y); }, a, b);
}
template <auto F, class T, int... I>
  requires IsNative<T, I...>
CL_INLINE Vector<T, I...> lanewise(Vector<T, I...> a, Vector<T, I...> b, Vector<T, I...> c) {
  return each_lane(CL_LAMBDA(T x, T y, T z) { return F(x, y, z); }, a, b, c);
}

/// The same bits, as a native vector of T.
template <class T, class V>
CL_INLINE auto native_as(V v) {
  return CL_NATIVE_VECTOR(T, lanes_in<V>)(v.native[0]);
}
template <class V, class Native>
CL_INLINE V from_native(Native native) {
  return {Lanes<Element<V>, lanes_in<V>>{{CL_NATIVE_VECTOR(Element<V>, lanes_in<V>)(native)}}};
}

template <class M, class T, int... I>
  requires IsNative<T, I...> && (sizeof(M) == sizeof(T))
CL_INLINE Vector<T, I...> choose(Vector<M, I...> mask, Vector<T, I...> yes, Vector<T, I...> no) {
  return from_native<decltype(yes)>(native_as<Signed<M>>(mask) < 0 ? yes.native[0] : no.native[0]);
}

#define CL_NATIVE_BINARY(op, As)                                                \
  template <class T, class U, int... I>                                         \
    requires IsNative<T, I...>                                                  \
  CL_INLINE Vector<T, I...> operator op(Vector<T, I...> a, Vector<U, I...> b) { \
    return from_native<decltype(a)>(native_as<As>(a) op native_as<As>(b));      \
  }
#define CL_NATIVE_COMPARISON(op)                                                        \
  template <class T, int... I>                                                          \
    requires IsNative<T, I...>                                                          \
  CL_INLINE Vector<Signed<T>, I...> operator op(Vector<T, I...> a, Vector<T, I...> b) { \
    return from_native<Vector<Signed<T>, I...>>(a.native[0] op b.native[0]);            \
  }
template <class T>
using WrappingLane = If<is_real<T>, T, Unsigned<T>>;
// clang-format off
CL_NATIVE_BINARY(+, WrappingLane<T>) CL_NATIVE_BINARY(-, WrappingLane<T>) CL_NATIVE_BINARY(*, WrappingLane<T>)
CL_NATIVE_BINARY(&, T) CL_NATIVE_BINARY(|, T) CL_NATIVE_BINARY(^, T)
CL_NATIVE_COMPARISON(==) CL_NATIVE_COMPARISON(<) CL_NATIVE_COMPARISON(<=)
CL_NATIVE_COMPARISON(!=) CL_NATIVE_COMPARISON(>) CL_NATIVE_COMPARISON(>=)
// clang-format on

}  // namespace cl
#endif
