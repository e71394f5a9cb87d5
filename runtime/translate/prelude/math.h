// Math and common functions. R is a lane's type, and T is the one that it is computed in.

namespace cl {

template <class T>
constexpr T pi = T(3.14159265358979323846);

template <class T>
CL_INLINE T power_of_nonnegative(T x, T y) {
  const bool undefined =
      x < 0 || x != x || y != y || (y == 0 && (x == 0 || ::isinf(x))) || (x == 1 && ::isinf(y));
  return undefined ? not_a_number<T> : ::pow(::fabs(x), y);
}

template <class T>
CL_INLINE T whole_power(T x, int n) {
  if (n < -7 || n > 7) {
    // A float drops a large n's last bits. They matter only near 1, where their factor is linear.
    const int dropped = sizeof(T) == 4 && abs(n) > 1U << 24 ? n % 128 : 0;
    const T factor = dropped == 0 ? 1 : clamp(::fma(::fabs(x) - 1, T(dropped), T(1)), T(0.5), T(2));
    return ::copysign(::pow(::fabs(x), T(n - dropped)) * factor, n % 2 == 0 ? T(1) : x);
  }
  // Repeated squaring keeps to the 16 ULPs allowed, and for a constant n it is a few products.
  if (n < 0) x = 1 / x;
  const uint bits = abs(n);
  const T square = x * x;
  return ((bits & 1) != 0 ? x : 1) * ((bits & 2) != 0 ? square : 1) * ((bits & 4) != 0 ? square * square : 1);
}

template <class T>
CL_INLINE T root(T x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return not_a_number<T>;
  double magnitude = ::pow(::fabs(double(x)), 1.0 / n);
  if constexpr (sizeof(T) == 8) {
    // 1 / n is rounded, and a large logarithm magnifies that: add back what was lost.
    if (x != 0 && ::isfinite(x) && ::isfinite(magnitude))
      magnitude += magnitude * (::log(::fabs(x)) * ::fma(-1.0 / n, double(n), 1.0) / n);
  }
  return n % 2 == 0 ? T(magnitude) : ::copysign(T(magnitude), x);
}

template <class T>
CL_INLINE T smooth_step(T t) {
  t = clamp(t, T(0), T(1));
  return t * t * ::fma(T(-2), t, T(3));
}

#define CL_REAL(name, parameters, ...)      \
  template <class R, class T = Computed<R>> \
  CL_INLINE R name parameters {             \
    return R(__VA_ARGS__);                  \
  }
#define CL_UNARY(name) CL_REAL(name, (As<T> x), ::name(x))
#define CL_OF_TWO(name) CL_REAL(name, (As<T> x, As<T> y), ::name(x, y))

// clang-format off
CL_UNARY(acos)  CL_UNARY(acosh) CL_UNARY(asin)  CL_UNARY(asinh)  CL_UNARY(atan)  CL_UNARY(atanh)
CL_UNARY(cbrt)  CL_UNARY(ceil)  CL_UNARY(cos)   CL_UNARY(cosh)   CL_UNARY(cospi) CL_UNARY(erf)
CL_UNARY(erfc)  CL_UNARY(exp)   CL_UNARY(exp2)  CL_UNARY(exp10)  CL_UNARY(expm1) CL_UNARY(fabs)
CL_UNARY(floor) CL_UNARY(log)   CL_UNARY(log2)  CL_UNARY(lgamma) CL_UNARY(log10) CL_UNARY(log1p)
CL_UNARY(logb)  CL_UNARY(rint)  CL_UNARY(round) CL_UNARY(rsqrt)  CL_UNARY(sin)   CL_UNARY(sinh)
CL_UNARY(sinpi) CL_UNARY(sqrt)  CL_UNARY(tan)   CL_UNARY(tgamma) CL_UNARY(tanh)  CL_UNARY(trunc)

CL_OF_TWO(atan2) CL_OF_TWO(fdim) CL_OF_TWO(fmax) CL_OF_TWO(fmin) CL_OF_TWO(fmod) CL_OF_TWO(hypot) CL_OF_TWO(remainder)

CL_REAL(acospi, (As<T> x), ::acos(x) / pi<T>)
CL_REAL(asinpi, (As<T> x), ::asin(x) / pi<T>)
CL_REAL(atanpi, (As<T> x), ::atan(x) / pi<T>)
CL_REAL(atan2pi, (As<T> y, As<T> x), ::atan2(y, x) / pi<T>)
CL_REAL(tanpi, (As<T> x), ::sinpi(x) / ::cospi(x))
CL_REAL(fma, (R x, R y, R z), multiply_add(x, y, z))
CL_REAL(mad, (R x, R y, R z), multiply_add(x, y, z))
CL_REAL(ldexp, (As<T> x, int n), ::ldexp(x, n))
CL_REAL(pow, (As<T> x, As<T> y), target::pow(x, y))
CL_REAL(pown, (As<T> x, int n), whole_power(x, n))
CL_REAL(powr, (As<T> x, As<T> y), power_of_nonnegative(x, y))
CL_REAL(rootn, (As<T> x, int n), root(x, n))
CL_REAL(maxmag, (As<T> x, As<T> y), ::fabs(x) > ::fabs(y) ? x : ::fabs(y) > ::fabs(x) ? y : ::fmax(x, y))
CL_REAL(minmag, (As<T> x, As<T> y), ::fabs(x) < ::fabs(y) ? x : ::fabs(y) < ::fabs(x) ? y : ::fmin(x, y))
CL_REAL(nan, (Unsigned<R>), not_a_number<T>)
CL_SCALAR(int, ilogb, (T x), x != x ? highest<int> : ::ilogb(Computed<T>(x)))

CL_REAL(degrees, (As<T> x), x * T(180 / pi<double>))
CL_REAL(radians, (As<T> x), x * T(pi<double> / 180))
CL_REAL(mix, (As<T> x, As<T> y, As<T> a), ::fma(y - x, a, x))
CL_REAL(step, (As<T> edge, As<T> x), x < edge ? T(0) : T(1))
CL_REAL(smoothstep, (As<T> low, As<T> high, As<T> x), smooth_step((x - low) / (high - low)))
CL_REAL(sign, (As<T> x), x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)

// native_ functions use the hardware's approximations. half_ ones must hold over a range where those do not.
#define CL_FAST(name, parameters, arguments, exact)                                          \
  CL_REAL(native_##name, parameters, sizeof(T) == 4 ? T(target::name arguments) : T(exact)) \
  CL_REAL(half_##name, parameters, exact)
#define CL_FAST_UNARY(name) CL_FAST(name, (As<T> x), (x), ::name(x))

CL_FAST_UNARY(sin) CL_FAST_UNARY(cos)  CL_FAST_UNARY(tan)   CL_FAST_UNARY(exp)  CL_FAST_UNARY(exp2) CL_FAST_UNARY(exp10)
CL_FAST_UNARY(log) CL_FAST_UNARY(log2) CL_FAST_UNARY(log10) CL_FAST_UNARY(sqrt) CL_FAST_UNARY(rsqrt)
CL_FAST(recip, (As<T> x), (x), 1 / x)
CL_FAST(divide, (As<T> x, As<T> y), (x, y), x / y)
CL_FAST(powr, (As<T> x, As<T> y), (x, y), power_of_nonnegative(x, y))
    // clang-format on

    template <class R>
    CL_INLINE R nextafter(R x, R y) {
  if constexpr (is_same<R, half>) {
    if (x == y || x != x || y != y) return x == y ? y : x + y;
    if (x == 0) return half(Bits{ushort((y.bits & kHalfSign) | 1)});
    return half(Bits{ushort(x.bits + ((x < y) == (x > 0) ? 1 : -1))});
  } else {
    return ::nextafter(x, y);
  }
}

template <class R>
CL_INLINE R copysign(R x, R y) {
  if constexpr (is_same<R, half>)  // as a float, a NaN may lose its sign
    return half(Bits{ushort((x.bits & ~kHalfSign) | (y.bits & kHalfSign))});
  else
    return ::copysign(x, y);
}

/// Of a function that stores a second result through its last argument.
template <class First, class Second>
struct Results {
  First first;
  Second second;
};

template <class R, class T = Computed<R>>
CL_INLINE Results<R, R> sincos(As<T> x) {
  T sine, cosine;
  ::sincos(x, &sine, &cosine);
  return {R(sine), R(cosine)};
}

template <class R, class T = Computed<R>>
CL_INLINE Results<R, R> modf(As<T> x) {
  return {R(::copysign(::isinf(x) ? T(0) : x - ::trunc(x), x)), R(::trunc(x))};
}

template <class R, class T = Computed<R>>
CL_INLINE Results<R, R> fract(As<T> x) {
  constexpr T kBelowOne = 1 - T(sizeof(R) == 2 ? 0x1p-11 : sizeof(R) == 4 ? 0x1p-24 : 0x1p-53);
  const T part = x == 0 || x != x ? x : ::isinf(x) ? ::copysign(T(0), x) : ::fmin(x - ::floor(x), kBelowOne);
  return {R(part), R(::floor(x))};
}

template <class R, class T = Computed<R>>
CL_INLINE Results<R, int> frexp(As<T> x) {
  int exponent;
  const T mantissa = ::frexp(x, &exponent);
  return {R(mantissa), exponent};
}

template <class R, class T = Computed<R>>
CL_INLINE Results<R, int> lgamma_r(As<T> x) {
  return {R(::lgamma(x)), x > 0 ? 1 : x == ::floor(x) ? 0 : ::fmod(::floor(x), T(2)) == 0 ? 1 : -1};
}

/// C's gives three bits of the quotient; OpenCL promises seven.
template <class R, class T = Computed<R>>
CL_INLINE Results<R, int> remquo(As<T> x, As<T> y) {
  const double size = ::fabs(double(y));
  const double reduced = ::fmod(::fabs(double(x)), 128 * size);
  const double quotient = ::rint(reduced / size - ::remainder(reduced, size) / size);
  const int bits = quotient != quotient ? 0 : int(quotient) & 127;
  return {R(::remainder(x, y)), (x < 0) != (y < 0) ? -bits : bits};
}

template <auto F, class Second, class V, class... More>
CL_INLINE V store_second_results(Second* pointer, V x, More... more) {
  Second seconds{};
  CL_FOR(i, lanes_in<V>) {
    const auto results = F(lane(x, i), lane(more, i)...);
    lane(x, i) = results.first;
    lane(seconds, i) = results.second;
  }
  *pointer = seconds;
  return x;
}
template <auto F, class V, class Second>
CL_INLINE V with_second_result(V x, volatile Second* pointer) {
  return store_second_results<F>(const_cast<Second*>(pointer), x);
}
template <auto F, class V, class Second>
CL_INLINE V with_second_result(V x, V y, volatile Second* pointer) {
  return store_second_results<F>(const_cast<Second*>(pointer), x, y);
}

}  // namespace cl
