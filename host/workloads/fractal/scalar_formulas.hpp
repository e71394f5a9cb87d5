#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace polykern::workloads::fractal {

/// The kernels' own formulas, as static members, on float or double.
template <class T>
struct ScalarFormulas {
#define INLINE [[gnu::always_inline]] static inline
#define IS_DOUBLE (sizeof(T) == sizeof(double))
#define CONSTANT(x) static_cast<T>(x)
#define BY_PRECISION(single, twice) CONSTANT(IS_DOUBLE ? (twice) : (single))

  using real = T;
  using bits = std::conditional_t<IS_DOUBLE, std::uint64_t, std::uint32_t>;
  using uint = std::uint32_t;

  INLINE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
  INLINE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
  INLINE bits to_bits(real x) { return std::bit_cast<bits>(x); }
  INLINE real from_bits(bits x) { return std::bit_cast<real>(x); }

#include "kernels_cl/fractal/formulas.h"
#include "kernels_cl/fractal/orbit.h"

#undef BY_PRECISION
#undef CONSTANT
#undef IS_DOUBLE
#undef INLINE
};

}  // namespace polykern::workloads::fractal
