// Math and common functions. CUDA's are overloaded for float and double, and within OpenCL's error bounds.
#pragma once

#include "opencl_c/lanewise.cuh"

namespace opencl_c {

// INFINITY, HUGE_VAL and NAN expand to these, which NVRTC lacks.
OPENCL_C_CONSTEXPR float __builtin_huge_valf() { return detail::bit_cast<float>(0x7f800000); }
OPENCL_C_CONSTEXPR double __builtin_huge_val() { return detail::bit_cast<double>(0x7ff0000000000000); }
OPENCL_C_CONSTEXPR float __builtin_nanf(const char*) { return detail::bit_cast<float>(0x7fffffff); }

namespace detail {

template <class T>
constexpr T pi = T(3.14159265358979323846);
template <class T>
constexpr T not_a_number = T(__builtin_nanf(""));

template <class T>
OPENCL_C_INLINE T power_of_nonnegative(T x, T y) {
  const bool undefined =
      x < 0 || x != x || y != y || (y == 0 && (x == 0 || ::isinf(x))) || (x == 1 && ::isinf(y));
  return undefined ? not_a_number<T> : ::pow(::fabs(x), y);
}

template <class T>
OPENCL_C_INLINE T root(T x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return not_a_number<T>;
  double magnitude = ::pow(::fabs(double(x)), 1.0 / n);
  if constexpr (sizeof(T) == 8) {
    // 1 / n is rounded, and a large logarithm magnifies that: add back what was lost.
    if (x != 0 && ::isfinite(x) && ::isfinite(magnitude)) {
      magnitude += magnitude * ::log(::fabs(x)) * (::fma(-1.0 / n, double(n), 1.0) / n);
    }
  }
  return n % 2 == 0 ? T(magnitude) : ::copysign(T(magnitude), x);
}

template <class T>
OPENCL_C_INLINE T smooth_step(T t) {
  t = ::fmin(::fmax(t, T(0)), T(1));
  return t * t * (3 - 2 * t);
}

template <class T>
OPENCL_C_INLINE T fraction(T x) {
  if (x == 0 || x != x) return x;
  return ::isinf(x) ? ::copysign(T(0), x) : ::fmin(x - ::floor(x), ::nextafter(T(1), T(0)));
}

template <class T>
OPENCL_C_INLINE int sign_of_gamma(T x) {
  if (x > 0) return 1;
  if (x == ::floor(x)) return 0;
  return ::fmod(::floor(x), T(2)) == 0 ? 1 : -1;
}

OPENCL_C_INLINE float approximate_sqrt(float x) {
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

OPENCL_C_INLINE float approximate_exp2(float x) {
  asm("ex2.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

/// For functions with a second result, which they store through their last argument.
template <class Function, class Second, class... A>
OPENCL_C_INLINE auto with_second_result(Function function, Second* second, A... arguments) {
  Element<Second> seconds[lanes_in<Second>];
  int next = 0;
  const auto first = lanewise([&](auto... x) { return function(seconds[next++], x...); }, arguments...);
  if constexpr (is_vector<Second>) {
    OPENCL_C_FOR_LANES(i, lanes_in<Second>)(*second)[i] = seconds[i];
  } else {
    *second = seconds[0];
  }
  return first;
}

}  // namespace detail

#define OPENCL_C_REAL(name, parameters, ...) OPENCL_C_FUNCTION(Real, T, name, parameters, __VA_ARGS__)
#define OPENCL_C_UNARY(name) OPENCL_C_REAL(name, (T x), ::name(x))
#define OPENCL_C_BINARY(name) OPENCL_C_REAL(name, (T x, T y), ::name(x, y))

// clang-format off
OPENCL_C_UNARY(acos)  OPENCL_C_UNARY(acosh)  OPENCL_C_UNARY(asin)   OPENCL_C_UNARY(asinh)
OPENCL_C_UNARY(atan)  OPENCL_C_UNARY(atanh)  OPENCL_C_UNARY(cbrt)   OPENCL_C_UNARY(ceil)
OPENCL_C_UNARY(cos)   OPENCL_C_UNARY(cosh)   OPENCL_C_UNARY(cospi)  OPENCL_C_UNARY(erf)
OPENCL_C_UNARY(erfc)  OPENCL_C_UNARY(exp)    OPENCL_C_UNARY(exp2)   OPENCL_C_UNARY(exp10)
OPENCL_C_UNARY(expm1) OPENCL_C_UNARY(fabs)   OPENCL_C_UNARY(floor)  OPENCL_C_UNARY(lgamma)
OPENCL_C_UNARY(log)   OPENCL_C_UNARY(log2)   OPENCL_C_UNARY(log10)  OPENCL_C_UNARY(log1p)
OPENCL_C_UNARY(logb)  OPENCL_C_UNARY(rint)   OPENCL_C_UNARY(round)  OPENCL_C_UNARY(rsqrt)
OPENCL_C_UNARY(sin)   OPENCL_C_UNARY(sinh)   OPENCL_C_UNARY(sinpi)  OPENCL_C_UNARY(sqrt)
OPENCL_C_UNARY(tan)   OPENCL_C_UNARY(tanh)   OPENCL_C_UNARY(tgamma) OPENCL_C_UNARY(trunc)

OPENCL_C_BINARY(atan2) OPENCL_C_BINARY(copysign) OPENCL_C_BINARY(fdim)  OPENCL_C_BINARY(fmax)
OPENCL_C_BINARY(fmin)  OPENCL_C_BINARY(fmod)     OPENCL_C_BINARY(hypot) OPENCL_C_BINARY(nextafter)
OPENCL_C_BINARY(pow)   OPENCL_C_BINARY(remainder)

OPENCL_C_REAL(acospi, (T x), ::acos(x) / pi<T>)
OPENCL_C_REAL(asinpi, (T x), ::asin(x) / pi<T>)
OPENCL_C_REAL(atanpi, (T x), ::atan(x) / pi<T>)
OPENCL_C_REAL(atan2pi, (T y, T x), ::atan2(y, x) / pi<T>)
OPENCL_C_REAL(tanpi, (T x), ::sinpi(x) / ::cospi(x))
OPENCL_C_REAL(fma, (T x, T y, T z), ::fma(x, y, z))
OPENCL_C_REAL(mad, (T x, T y, T z), ::fma(x, y, z))
OPENCL_C_REAL(ldexp, (T x, int n), ::ldexp(x, n))
OPENCL_C_REAL(pown, (T x, int n), ::copysign(::pow(::fabs(x), T(n)), n % 2 == 0 ? T(1) : x))
OPENCL_C_REAL(powr, (T x, T y), power_of_nonnegative(x, y))
OPENCL_C_REAL(rootn, (T x, int n), root(x, n))
OPENCL_C_REAL(maxmag, (T x, T y), ::fabs(x) > ::fabs(y) ? x : ::fabs(y) > ::fabs(x) ? y : ::fmax(x, y))
OPENCL_C_REAL(minmag, (T x, T y), ::fabs(x) < ::fabs(y) ? x : ::fabs(y) < ::fabs(x) ? y : ::fmin(x, y))
OPENCL_C_FUNCTION(Real, int, ilogb, (T x), x != x ? highest<int> : ::ilogb(x))

OPENCL_C_REAL(degrees, (T x), x * T(180 / pi<double>))
OPENCL_C_REAL(radians, (T x), x * T(pi<double> / 180))
OPENCL_C_REAL(mix, (T x, T y, T a), x + (y - x) * a)
OPENCL_C_REAL(step, (T edge, T x), x < edge ? 0 : 1)
OPENCL_C_REAL(smoothstep, (T low, T high, T x), smooth_step((x - low) / (high - low)))
OPENCL_C_REAL(sign, (T x), x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)

// native_ functions use the hardware's approximations. half_ ones must hold over a range where those do not.
#define OPENCL_C_FAST(name, parameters, exact, approximate)                                  \
  OPENCL_C_REAL(native_##name, parameters, sizeof(T) == 4 ? T(approximate) : T(exact)) \
  OPENCL_C_REAL(half_##name, parameters, exact)

OPENCL_C_FAST(sin, (T x), ::sin(x), ::__sinf(x))
OPENCL_C_FAST(cos, (T x), ::cos(x), ::__cosf(x))
OPENCL_C_FAST(tan, (T x), ::tan(x), ::__tanf(x))
OPENCL_C_FAST(exp, (T x), ::exp(x), ::__expf(x))
OPENCL_C_FAST(exp2, (T x), ::exp2(x), approximate_exp2(x))
OPENCL_C_FAST(exp10, (T x), ::exp10(x), ::__exp10f(x))
OPENCL_C_FAST(log, (T x), ::log(x), ::__logf(x))
OPENCL_C_FAST(log2, (T x), ::log2(x), ::__log2f(x))
OPENCL_C_FAST(log10, (T x), ::log10(x), ::__log10f(x))
OPENCL_C_FAST(sqrt, (T x), ::sqrt(x), approximate_sqrt(x))
OPENCL_C_FAST(rsqrt, (T x), ::rsqrt(x), ::rsqrtf(x))
OPENCL_C_FAST(recip, (T x), 1 / x, ::__fdividef(1, x))
OPENCL_C_FAST(divide, (T x, T y), x / y, ::__fdividef(x, y))
OPENCL_C_FAST(powr, (T x, T y), power_of_nonnegative(x, y), ::__powf(x, y))

template <class Code>
OPENCL_C_INLINE auto nan(Code code) {
  using T = detail::If<sizeof(detail::Element<Code>) == 8, double, float>;
  return detail::lanewise([](ulong) { return detail::not_a_number<T>; }, code);
}

#define OPENCL_C_TWO_RESULTS(name, Second, ...)                                                       \
  template <class V, class Pointee>                                                                   \
  OPENCL_C_INLINE auto name(V value, Pointee* pointer) {                                              \
    using T = detail::Real<V>;                                                                        \
    return detail::with_second_result([](Second& second, T x) -> T { __VA_ARGS__; }, pointer, value); \
  }

OPENCL_C_TWO_RESULTS(sincos, T, T sine; ::sincos(x, &sine, &second); return sine)
OPENCL_C_TWO_RESULTS(modf, T, return ::modf(x, &second))
OPENCL_C_TWO_RESULTS(frexp, int, return ::frexp(x, &second))
OPENCL_C_TWO_RESULTS(fract, T, second = ::floor(x); return detail::fraction(x))
OPENCL_C_TWO_RESULTS(lgamma_r, int, second = detail::sign_of_gamma(x); return ::lgamma(x))

/// CUDA's own gives three bits of the quotient; OpenCL promises seven.
template <class V, class Quotient>
OPENCL_C_INLINE auto remquo(V dividend, V divisor, Quotient* pointer) {
  using T = detail::Real<V>;
  const auto divide = [](int& quotient, T x, T y) {
    const double size = ::fabs(double(y));
    const double reduced = ::fmod(::fabs(double(x)), 128 * size);
    quotient = int(::rint(reduced / size - ::remainder(reduced, size) / size)) & 127;
    if ((x < 0) != (y < 0)) quotient = -quotient;
    return ::remainder(x, y);
  };
  return detail::with_second_result(divide, pointer, dividend, divisor);
}

}  // namespace opencl_c
// clang-format on
