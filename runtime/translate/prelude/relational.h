// Relational functions, selection and shuffles.

namespace cl {

#define CL_TEST(name, parameters, ...)      \
  template <class R, class T = Computed<R>> \
  CL_INLINE bool name parameters {          \
    return __VA_ARGS__;                     \
  }

// clang-format off
CL_TEST(isequal, (As<T> x, As<T> y), x == y)
CL_TEST(isnotequal, (As<T> x, As<T> y), x != y)
CL_TEST(isgreater, (As<T> x, As<T> y), x > y)
CL_TEST(isgreaterequal, (As<T> x, As<T> y), x >= y)
CL_TEST(isless, (As<T> x, As<T> y), x < y)
CL_TEST(islessequal, (As<T> x, As<T> y), x <= y)
CL_TEST(islessgreater, (As<T> x, As<T> y), x < y || x > y)
CL_TEST(isordered, (As<T> x, As<T> y), x == x && y == y)
CL_TEST(isunordered, (As<T> x, As<T> y), x != x || y != y)
CL_TEST(isnan, (As<T> x), x != x)
CL_TEST(isinf, (As<T> x), ::isinf(x))
CL_TEST(isfinite, (As<T> x), ::isfinite(x))
CL_TEST(isnormal, (As<T> x), ::isfinite(x) && ::fabs(x) >= T(sizeof(R) == 2 ? 0x1p-14 : sizeof(R) == 4 ? 0x1p-126 : 0x1p-1022))
CL_TEST(signbit, (R x), bit_cast<Signed<R>>(x) < 0)
// clang-format on

template <auto F, class T, int... I>
CL_INLINE Vector<Signed<T>, I...> test_lanes(Vector<T, I...> a) {
  return from_lanes(Signed<T>(F(at<I>(a)) ? -1 : 0)...);
}
template <auto F, class T, int... I>
CL_INLINE Vector<Signed<T>, I...> test_lanes(Vector<T, I...> a, Vector<T, I...> b) {
  return from_lanes(Signed<T>(F(at<I>(a), at<I>(b)) ? -1 : 0)...);
}

// These two look at each lane's top bit.
template <class V>
CL_INLINE int any(V mask) {
  Signed<Element<V>> bits = 0;
  CL_FOR(i, lanes_in<V>) bits |= lane(mask, i);
  return bits < 0;
}

template <class V>
CL_INLINE int all(V mask) {
  Signed<Element<V>> bits = -1;
  CL_FOR(i, lanes_in<V>) bits &= lane(mask, i);
  return bits < 0;
}

template <class V, class Mask>
CL_INLINE V select(V no, V yes, Mask mask) {
  if constexpr (lanes_in<V> == 1)
    return mask ? yes : no;
  else
    return choose(mask, yes, no);
}

template <class T>
CL_INLINE T bitselect(T no, T yes, T mask) {
  using U = Unsigned<T>;
  return bit_cast<T>(U((bit_cast<U>(no) & ~bit_cast<U>(mask)) | (bit_cast<U>(yes) & bit_cast<U>(mask))));
}

/// A chain of selections, because an index known only at run time would spill the vector to memory.
template <class T, int... I>
CL_INLINE T lane_at(Vector<T, I...> v, uint index) {
  T found = at<0>(v);
  ((found = index % sizeof...(I) == I ? at<I>(v) : found), ...);
  return found;
}

template <class V, class Index, int... I>
CL_INLINE Vector<Element<V>, I...> shuffle(V x, Vector<Index, I...> mask) {
  return from_lanes(lane_at(x, at<I>(mask))...);
}

template <class V, class Index, int... I>
CL_INLINE Vector<Element<V>, I...> shuffle2(V x, V y, Vector<Index, I...> mask) {
  return from_lanes(
      ((at<I>(mask) & lanes_in<V>) != 0 ? lane_at(y, at<I>(mask)) : lane_at(x, at<I>(mask)))...);
}

}  // namespace cl
