// convert_ and as_. The mapping spells `convert_int4_sat_rte` as `convert<int4, true, rte>`.
#pragma once

#include "opencl_c/integer.cuh"

namespace opencl_c::detail {

/// `usual` is towards zero for an integer result, and to nearest otherwise.
enum Rounding { usual, rte, rtz, rtp, rtn };

#define OPENCL_C_ROUNDED(intrinsic, x) \
  (kRounding == rtz ? ::intrinsic##_rz(x) : kRounding == rtp ? ::intrinsic##_ru(x) : ::intrinsic##_rd(x))

template <class To, Rounding kRounding, class From>
OPENCL_C_CONSTEXPR To to_real(From x) {
  if constexpr (kRounding == usual || kRounding == rte || sizeof(From) < sizeof(To) || is_same<From, To>)
    return To(x);
  else if constexpr (is_real<From>)
    return OPENCL_C_ROUNDED(__double2float, x);
  else if constexpr (sizeof(To) == 4)
    return is_signed<From> ? OPENCL_C_ROUNDED(__ll2float, x) : OPENCL_C_ROUNDED(__ull2float, x);
  else
    return is_signed<From> ? OPENCL_C_ROUNDED(__ll2double, x) : OPENCL_C_ROUNDED(__ull2double, x);
}

template <class To, bool kSaturate, Rounding kRounding, class From>
OPENCL_C_CONSTEXPR To convert_lane(From x) {
  if constexpr (is_real<To>) {
    return to_real<To, kRounding>(x);
  } else if constexpr (is_real<From>) {
    if constexpr (kRounding == rte) x = ::rint(x);
    if constexpr (kRounding == rtp) x = ::ceil(x);
    if constexpr (kRounding == rtn) x = ::floor(x);
    if (!kSaturate) return To(x);
    return x != x ? To(0) : x <= From(lowest<To>) ? lowest<To> : x >= From(highest<To>) ? highest<To> : To(x);
  } else {
    return kSaturate ? saturate<To>(x) : To(x);
  }
}

template <class To, bool kSaturate, Rounding kRounding, class From>
OPENCL_C_CONSTEXPR To convert(From from) {
  static_assert(lanes_in<To> == lanes_in<From>, "convert_ cannot change the number of components");
  return lanewise([](AsInC<Element<From>> x) { return convert_lane<Element<To>, kSaturate, kRounding>(x); },
                  from);
}

template <class To, class From>
OPENCL_C_CONSTEXPR To reinterpret(From from) {
  return bit_cast<To>(AsInC<From>(from));
}

OPENCL_C_INLINE float from_half(half x) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x.bits));
  return result;
}

// Widening a float to double first is exact, but slow on most GPUs; hence both forms.
#define OPENCL_C_TO_HALF(mode)                                        \
  if constexpr (sizeof(T) == 8)                                       \
    asm("cvt." mode ".f16.f64 %0, %1;" : "=h"(result.bits) : "d"(x)); \
  else                                                                \
    asm("cvt." mode ".f16.f32 %0, %1;" : "=h"(result.bits) : "f"(x));

template <Rounding kRounding, class T>
OPENCL_C_INLINE half to_half(T x) {
  half result;
  if constexpr (kRounding == rtz) {
    OPENCL_C_TO_HALF("rz")
  } else if constexpr (kRounding == rtp) {
    OPENCL_C_TO_HALF("rp")
  } else if constexpr (kRounding == rtn) {
    OPENCL_C_TO_HALF("rm")
  } else {
    OPENCL_C_TO_HALF("rn")
  }
  return result;
}

}  // namespace opencl_c::detail
