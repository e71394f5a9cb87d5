#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace polykern::workloads::fractal {

/// What kernels_cl/fractal/arithmetic.h gives a kernel, on float or double.
template <class T>
struct Scalars {
  using real = T;
  using bits = std::conditional_t<sizeof(T) == sizeof(double), std::uint64_t, std::uint32_t>;
  using mask = bool;
  using uchar = std::uint8_t;
  using ushort = std::uint16_t;
  using uint = std::uint32_t;
  using ulong = std::uint64_t;

  [[gnu::always_inline]] static float fused(float a, float b, float c) { return std::fma(a, b, c); }
  [[gnu::always_inline]] static double fused(double a, double b, double c) { return std::fma(a, b, c); }
  static bits to_bits(real x) { return std::bit_cast<bits>(x); }
  static real from_bits(bits x) { return std::bit_cast<real>(x); }
  static real floor(real x) { return std::floor(x); }
  static real trunc(real x) { return std::trunc(x); }
  static bool any_of(mask lane) { return lane; }
};

// A template does not look in its base for names.
#define POLYKERN_USING_SCALARS(T)         \
  using real = T;                         \
  using bits = typename Scalars<T>::bits; \
  using uint = std::uint32_t;             \
  using Scalars<T>::fused, Scalars<T>::to_bits, Scalars<T>::from_bits

/// The kernels' own formulas, as static members.
template <class T>
struct ScalarFormulas : Scalars<T> {
  POLYKERN_USING_SCALARS(T);
#include "host/workloads/drawing/kernel_macros.inc"

#include "kernels_cl/fractal/formulas.h"
#include "kernels_cl/fractal/orbit.h"
#include "kernels_cl/fractal/smooth.h"

#include "host/workloads/drawing/end_kernel_macros.inc"
};

}  // namespace polykern::workloads::fractal
