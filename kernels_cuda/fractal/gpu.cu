// The CUDA version of kernels_cl/fractal/gpu.cl, which explains the tiling. The formulas are shared with it.
#include "common/types.h"

#define IS_DOUBLE (T_BYTES == 8)

using real = T;
#if IS_DOUBLE
using bits = ulong;
#else
using bits = uint;
#endif

#define CONSTANT(x) static_cast<real>(x)
#define BY_PRECISION(single, twice) CONSTANT(IS_DOUBLE ? (twice) : (single))

INLINE float fused(float a, float b, float c) { return __fmaf_rn(a, b, c); }
INLINE double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
INLINE uint to_bits(float x) { return __float_as_uint(x); }
INLINE ulong to_bits(double x) { return __double_as_longlong(x); }
INLINE float from_bits(uint x) { return __uint_as_float(x); }
INLINE double from_bits(ulong x) { return __longlong_as_double(x); }

#include "fractal/formulas.h"
#include "fractal/orbit_in_batches.h"
#include "fractal/view.h"

extern "C" __global__ void __launch_bounds__(GROUP_X* GROUP_Y)
    fractal(uint* __restrict__ counts, Complex* __restrict__ lasts, VIEW_PARAMETERS) {
  const uint left = blockIdx.x * (GROUP_X * PIXELS) + threadIdx.x;
  const uint row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  const ulong line = offset + static_cast<ulong>(row) * width;
  const real y = coordinate(static_cast<real>(top + row), middle_row, -spacing, centre_im);
  const uint end = min(width, left + GROUP_X * PIXELS);
  for (uint column = left; column < end; column += GROUP_X) {
    const Complex point{coordinate(static_cast<real>(column), middle_column, spacing, centre_re), y};
    const Orbit orbit = orbit_in_batches(FRACTAL, point, {c_re, c_im}, iterations);
    counts[line + column] = orbit.count;
    if (KEEPS_LAST) lasts[line + column] = orbit.last;
  }
}
