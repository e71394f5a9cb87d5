// Vectors and their operators.

namespace cl {

// Named members, as in CUDA's own vectors: NVRTC merges accesses to those more readily than to an array's
// items.
template <class T, int N>
struct Lanes;
#define CL_LANES(N, ...)                      \
  template <class T>                          \
  struct alignas(N * sizeof(T)) Lanes<T, N> { \
    T __VA_ARGS__;                            \
  };
CL_LANES(2, s0, s1)
CL_LANES(4, s0, s1, s2, s3)
// A target may keep the wide ones in its vector registers, as `native[0]`. Outside an array, g++ 12 cannot
// make one from {}.
#ifdef CL_NATIVE_VECTOR
#define CL_WIDE_LANES(N, ...)                 \
  template <class T>                          \
  struct alignas(N * sizeof(T)) Lanes<T, N> { \
    CL_NATIVE_VECTOR(T, N) native[1];         \
  };
#define CL_WIDE_LANE(digit) native[0][0x##digit]
#define CL_WIDE_LIST(...) \
  {                       \
    {                     \
      __VA_ARGS__         \
    }                     \
  }
#else
#define CL_WIDE_LANES CL_LANES
#define CL_WIDE_LANE(digit) s##digit
#define CL_WIDE_LIST(...) __VA_ARGS__
#endif
CL_WIDE_LANES(8, s0, s1, s2, s3, s4, s5, s6, s7)
CL_WIDE_LANES(16, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf)

/// `I...` is 0, 1, 2 and so on, so that an operation on every lane is one pack expansion.
template <class T, int... I>
struct Vector : Lanes<T, sizeof...(I) == 3 ? 4 : sizeof...(I)> {
  using Lane = T;
};

template <class V>
constexpr bool is_wide = sizeof(V) >= 8 * sizeof(typename V::Lane);

// These two name the member where they access it. A reference to a lane would forget the vector's alignment.
#define CL_EACH_LANE(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(a) X(b) X(c) X(d) X(e) X(f)
#define CL_GET(digit)                         \
  if constexpr (I == 0x##digit && is_wide<V>) \
    return v.CL_WIDE_LANE(digit);             \
  else if constexpr (I == 0x##digit)          \
    return v.s##digit;
#define CL_SET(digit)                         \
  if constexpr (I == 0x##digit && is_wide<V>) \
    v.CL_WIDE_LANE(digit) = x;                \
  else if constexpr (I == 0x##digit)          \
    v.s##digit = x;
template <int I, class V>
CL_CONSTEXPR auto at(const V& v) {
  CL_EACH_LANE(CL_GET)
}
template <int I, class V, class T>
CL_INLINE void set(V& v, T x) {
  CL_EACH_LANE(CL_SET)
}

template <class T, int N>
using VectorOf = If<N == 1, T,
                    If<N == 2, Vector<T, 0, 1>,
                       If<N == 3, Vector<T, 0, 1, 2>,
                          If<N == 4, Vector<T, 0, 1, 2, 3>,
                             If<N == 8, Vector<T, 0, 1, 2, 3, 4, 5, 6, 7>,
                                Vector<T, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>>>>>>;

template <class T, class... Rest>
CL_CONSTEXPR VectorOf<T, 1 + sizeof...(Rest)> from_lanes(T first, Rest... rest) {
  if constexpr (1 + sizeof...(Rest) >= 8)
    return {Lanes<T, 1 + sizeof...(Rest)>{CL_WIDE_LIST(first, rest...)}};
  else
    return {{first, rest...}};
}

#define CL_VECTORS(name, T)                          \
  using name##2 = Vector<T, 0, 1>;                   \
  using name##3 = Vector<T, 0, 1, 2>;                \
  using name##4 = Vector<T, 0, 1, 2, 3>;             \
  using name##8 = Vector<T, 0, 1, 2, 3, 4, 5, 6, 7>; \
  using name##16 = Vector<T, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>;
// clang-format off
CL_VECTORS(char, schar) CL_VECTORS(short, short) CL_VECTORS(int, int) CL_VECTORS(long, slong)
CL_VECTORS(uchar, uchar) CL_VECTORS(ushort, ushort) CL_VECTORS(uint, uint) CL_VECTORS(ulong, ulong)
CL_VECTORS(half, half) CL_VECTORS(float, float) CL_VECTORS(double, double)
    // clang-format on

    template <class T>
    struct Shape {
  using Element = T;
  static constexpr int kLanes = 1;
};
template <class T, int... I>
struct Shape<Vector<T, I...>> {
  using Element = T;
  static constexpr int kLanes = sizeof...(I);
};
template <class V>
using Element = typename Shape<V>::Element;
template <class V>
constexpr int lanes_in = Shape<V>::kLanes;

#define CL_FOR(i, count) CL_UNROLL for (int i = 0; i < (count); ++i)

/// By an index that need not be a constant. A scalar is its own only lane.
template <class V>
CL_INLINE Element<V>& lane(const volatile V& v, int i) {
  return reinterpret_cast<Element<V>*>(const_cast<V*>(&v))[i];
}

template <class V>
CL_INLINE Element<V> lane(const V&& v, int i) {
  return lane(v, i);
}

template <class To, class From>
CL_INLINE To bit_cast(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T, int... I>
CL_CONSTEXPR Vector<T, I...> filled(Vector<T, I...>*, T x) {
  return from_lanes((void(I), x)...);
}
template <class V>
CL_CONSTEXPR V splat(Element<V> x) {
  if constexpr (lanes_in<V> == 1)
    return x;
  else
    return filled(static_cast<V*>(nullptr), x);
}

template <class T>  // x may be a C++ bool
CL_CONSTEXPR void append(T*& next, As<T> x) {
  *next++ = x;
}
template <class T, int... I>
CL_CONSTEXPR void append(T*& next, Vector<T, I...> v) {
  (append(next, at<I>(v)), ...);
}

template <class T, int... I, class... Parts>
CL_CONSTEXPR Vector<T, I...> joined(Vector<T, I...>*, Parts... parts) {
  T lanes[sizeof...(I)]{};
  T* next = lanes;
  (append(next, parts), ...);
  return from_lanes(lanes[I]...);
}
template <class V, class... Parts>
CL_CONSTEXPR V join(Parts... parts) {
  return joined(static_cast<V*>(nullptr), parts...);
}

template <int... kFrom, class T, int... I>
CL_CONSTEXPR VectorOf<T, sizeof...(kFrom)> swizzle(const Vector<T, I...>& v) {
  return from_lanes(at<kFrom>(v)...);
}

template <int... kTo, class V, class T, int... I>
CL_INLINE Vector<T, I...> assign_lanes(V& v, Vector<T, I...> values) {
  (set<kTo>(v, at<I>(values)), ...);
  return values;
}

// A function of scalars, applied to each lane.
template <auto F, class A, int... I>
CL_CONSTEXPR auto lanewise(Vector<A, I...> a) {
  return from_lanes(F(at<I>(a))...);
}
template <auto F, class A, class B, int... I>
CL_CONSTEXPR auto lanewise(Vector<A, I...> a, Vector<B, I...> b) {
  return from_lanes(F(at<I>(a), at<I>(b))...);
}
template <auto F, class T, int... I>
CL_INLINE Vector<T, I...> lanewise(Vector<T, I...> a, Vector<T, I...> b, Vector<T, I...> c) {
  return from_lanes(F(at<I>(a), at<I>(b), at<I>(c))...);
}

/// A lane as arithmetic takes it. Integers wrap, even signed ones.
template <class T>
using Wrapping = If<is_real<T>, T, Word<T>>;

template <class T>
CL_CONSTEXPR T lane_quotient(T x, T y) {
  if constexpr (is_real<T>)
    return x / y;
  else
    return target::quotient(+x, +y);
}

template <class T>
CL_CONSTEXPR T lane_modulo(T x, T y) {
  return target::modulo(+x, +y);
}
template <class T, class U>
CL_CONSTEXPR T shifted_left(T x, U count) {
  return Word<T>(x) << count;
}
template <class T, class U>
CL_CONSTEXPR T shifted_right(T x, U count) {
  return x >> count;
}

#define CL_BINARY(op, ...)                                                         \
  template <class T, class U, int... I>                                            \
  CL_CONSTEXPR Vector<T, I...> operator op(Vector<T, I...> a, Vector<U, I...> b) { \
    return __VA_ARGS__;                                                            \
  }
#define CL_WRAPPING(op) CL_BINARY(op, from_lanes(T(Wrapping<T>(at<I>(a)) op Wrapping<T>(at<I>(b)))...))
#define CL_COMPARISON(op)                                                                  \
  template <class T, int... I>                                                             \
  CL_CONSTEXPR Vector<Signed<T>, I...> operator op(Vector<T, I...> a, Vector<T, I...> b) { \
    return from_lanes(Signed<T>(at<I>(a) op at<I>(b) ? -1 : 0)...);                        \
  }
// clang-format off
CL_WRAPPING(+) CL_WRAPPING(-) CL_WRAPPING(*) CL_WRAPPING(&) CL_WRAPPING(|) CL_WRAPPING(^)
CL_BINARY(/, lanewise<lane_quotient<T>>(a, b))    CL_BINARY(%, lanewise<lane_modulo<T>>(a, b))
CL_BINARY(<<, lanewise<shifted_left<T, U>>(a, b)) CL_BINARY(>>, lanewise<shifted_right<T, U>>(a, b))
CL_COMPARISON(==) CL_COMPARISON(!=) CL_COMPARISON(<) CL_COMPARISON(>) CL_COMPARISON(<=) CL_COMPARISON(>=)
    // clang-format on

    template <class T, int... I>
    CL_CONSTEXPR Vector<T, I...> operator-(Vector<T, I...> v) {
  return from_lanes(T(-Wrapping<T>(at<I>(v)))...);
}
template <class T, int... I>
CL_CONSTEXPR Vector<T, I...> operator~(Vector<T, I...> v) {
  return from_lanes(T(~at<I>(v))...);
}

/// `mask ? yes : no`, by each lane's top bit.
template <class M, class T, int... I>
CL_CONSTEXPR Vector<T, I...> choose(Vector<M, I...> mask, Vector<T, I...> yes, Vector<T, I...> no) {
  return from_lanes(T(Signed<M>(at<I>(mask)) < 0 ? at<I>(yes) : at<I>(no))...);
}

/// `a * b + c`, rounded once. Nothing else is fused.
template <class V>
CL_INLINE V multiply_add(V a, V b, V c) {
  if constexpr (is_same<V, half>) {
    return half(Bits{target::half_fma(a.bits, b.bits, c.bits)});
  } else if constexpr (lanes_in<V> == 1) {
    return ::fma(a, b, c);
  } else if constexpr (is_same<Element<V>, half>) {
    using Pairs = Box<uint[sizeof(V) / 4]>;
    Pairs x = bit_cast<Pairs>(a), y = bit_cast<Pairs>(b), z = bit_cast<Pairs>(c);
    CL_FOR(i, int(sizeof(V) / 4)) z.value[i] = target::two_half_fmas(x.value[i], y.value[i], z.value[i]);
    return bit_cast<V>(z);
  } else {
    return lanewise<multiply_add<Element<V>>>(a, b, c);
  }
}
/// The same, with the operands evaluated in the order of `c + a * b`.
template <class V>
CL_INLINE V add_product(V c, V a, V b) {
  return multiply_add(a, b, c);
}

// Halves go two at a time.
template <int... I>
CL_INLINE Vector<half, I...> operator+(Vector<half, I...> a, Vector<half, I...> b) {
  return multiply_add(a, splat<decltype(a)>(half(Bits{kHalfOne})), b);
}
template <int... I>
CL_INLINE Vector<half, I...> operator-(Vector<half, I...> a, Vector<half, I...> b) {
  return multiply_add(b, splat<decltype(a)>(-half(Bits{kHalfOne})), a);
}
template <int... I>
CL_INLINE Vector<half, I...> operator*(Vector<half, I...> a, Vector<half, I...> b) {
  return multiply_add(a, b, splat<decltype(a)>(half(Bits{kHalfSign})));
}

}  // namespace cl
