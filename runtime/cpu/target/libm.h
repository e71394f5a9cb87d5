// The C library's math for floats and doubles, held to OpenCL's error bounds and edge cases.

// In the global namespace these would collide with the compiler's own declarations.
namespace cl::libm {

#define CL_BUILTIN(name)                                           \
  CL_INLINE float name(float x) { return __builtin_##name##f(x); } \
  CL_INLINE double name(double x) { return __builtin_##name(x); }
#define CL_BUILTIN_OF_TWO(name)                                                \
  CL_INLINE float name(float x, float y) { return __builtin_##name##f(x, y); } \
  CL_INLINE double name(double x, double y) { return __builtin_##name(x, y); }
#define CL_ELEMENTARY(name) \
  using elementary::name;   \
  CL_INLINE double name(double x) { return __builtin_##name(x); }

// clang-format off
CL_BUILTIN(acos)  CL_BUILTIN(acosh)  CL_BUILTIN(asin)   CL_BUILTIN(asinh) CL_BUILTIN(atanh) CL_BUILTIN(ceil)
CL_BUILTIN(cosh)  CL_BUILTIN(erf)    CL_BUILTIN(erfc)   CL_BUILTIN(expm1) CL_BUILTIN(fabs)  CL_BUILTIN(floor)
CL_BUILTIN(log1p) CL_BUILTIN(lgamma) CL_BUILTIN(logb)   CL_BUILTIN(rint)  CL_BUILTIN(sinh)  CL_BUILTIN(sqrt)
CL_BUILTIN(trunc) CL_BUILTIN(tgamma)

CL_BUILTIN_OF_TWO(copysign)  CL_BUILTIN_OF_TWO(fmod) CL_BUILTIN_OF_TWO(hypot) CL_BUILTIN_OF_TWO(nextafter)

CL_ELEMENTARY(atan) CL_ELEMENTARY(cos)   CL_ELEMENTARY(exp) CL_ELEMENTARY(exp2) CL_ELEMENTARY(log)
CL_ELEMENTARY(log2) CL_ELEMENTARY(log10) CL_ELEMENTARY(sin) CL_ELEMENTARY(tan)  CL_ELEMENTARY(tanh)

using elementary::atan2, elementary::exp10, elementary::pow;
// clang-format on

CL_INLINE double atan2(double y, double x) { return __builtin_atan2(y, x); }
CL_INLINE double pow(double x, double y) { return __builtin_pow(x, y); }
CL_INLINE double exp10(double x) { return pow(10.0, x); }
CL_INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
CL_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
CL_INLINE float ldexp(float x, int n) { return __builtin_ldexpf(x, n); }
CL_INLINE double ldexp(double x, int n) { return __builtin_ldexp(x, n); }

template <class T>
CL_INLINE T remainder(T x, T y) {
  const T rest = sizeof(T) == 4 ? __builtin_remainderf(x, y) : __builtin_remainder(x, y);
  return rest == 0 ? copysign(rest, x) : rest;  // glibc 2.36 may lose a zero's sign
}

// As built-ins these would be calls, which keep a loop from being vectorized.
template <class T>
CL_INLINE bool isinf(T x) {
  return fabs(x) == infinity<T>;
}

template <class T>
CL_INLINE bool isfinite(T x) {
  return fabs(x) < infinity<T>;
}

// With `x != x`, g++ 12 takes eight times as long to vectorize a sorting network.
template <class T>
CL_INLINE T fmin(T x, T y) {
  const T lesser = y < x ? y : x;
  return fabs(x) >= 0 ? lesser : y;
}

template <class T>
CL_INLINE T fmax(T x, T y) {
  const T greater = y > x ? y : x;
  return fabs(x) >= 0 ? greater : y;
}

template <class T>
CL_INLINE T fdim(T x, T y) {
  return x <= y ? 0 : x - y;
}

template <class T>
CL_INLINE T round(T x) {
  // A whole half would carry the number just below it up to one.
  constexpr T kBelowHalf = T(0.5) - T(sizeof(T) == 4 ? 0x1p-25 : 0x1p-54);
  return trunc(x + copysign(kBelowHalf, x));
}

// C leaves these two's edge cases to the library.
template <class T>
CL_INLINE int ilogb(T x) {
  return x == 0 ? lowest<int> : isfinite(x) ? __builtin_ilogb(x) : highest<int>;
}

template <class T>
CL_INLINE T frexp(T x, int* exponent) {
  *exponent = 0;
  return isfinite(x) ? T(__builtin_frexp(x, exponent)) : x;
}

/// A step of Newton's method brings the library's four ULPs within the two allowed.
CL_INLINE double cbrt(double x) {
  const double root = __builtin_cbrt(x);
  return x == 0 || isinf(x) ? x : root - (root - x / (root * root)) / 3;
}
CL_INLINE float cbrt(float x) { return __builtin_cbrtf(x); }

// What C lacks.
template <class T>
CL_INLINE T rsqrt(T x) {
  return 1 / sqrt(x);
}

template <class T>
CL_INLINE void sincos(T x, T* sine, T* cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

/// sin(pi * (whole + fraction)), for |fraction| <= 1/2.
template <class T>
CL_INLINE T sin_of_half_turns(T whole, T fraction) {
  const double angle = elementary::kPi * fraction;
  const T sine = T(sizeof(T) == 4 ? elementary::sin_near_zero(angle) : sin(angle));
  return 2 * rint(whole / 2) == whole ? sine : -sine;
}

template <class T>
CL_INLINE T sinpi(T x) {
  const T whole = rint(x), fraction = x - whole;
  return fraction == 0 ? copysign(T(0), x) : sin_of_half_turns(whole, fraction);
}

template <class T>
CL_INLINE T cospi(T x) {
  const T whole = rint(x), fraction = T(0.5) - fabs(x - whole);
  return fraction == 0 ? 0 : sin_of_half_turns(whole, fraction);
}

}  // namespace cl::libm

using namespace cl::libm;

namespace cl::target {

using libm::pow;

// Fast math, for the native_ functions.
using elementary::exp, elementary::exp2, elementary::exp10;
using elementary::log, elementary::log2, elementary::log10;
CL_INLINE float sin(float x) { return elementary::moderate_sin(x, 0); }
CL_INLINE float cos(float x) { return elementary::moderate_sin(x, 0.5f); }
CL_INLINE float tan(float x) { return sin(x) / cos(x); }
CL_INLINE float sqrt(float x) { return libm::sqrt(x); }
CL_INLINE float rsqrt(float x) { return libm::rsqrt(x); }
CL_INLINE float recip(float x) { return 1 / x; }
CL_INLINE float divide(float x, float y) { return x / y; }
CL_INLINE float powr(float x, float y) { return exp2(y * log2(x)); }

}  // namespace cl::target
