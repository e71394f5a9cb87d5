// A work-item for each result of the Legendre stage, and for each pair of rings of the Fourier stage.
#include "common/registers.h"
#include "sht/prelude.h"

#define BATCH 1
#define Work __global T*
#define splat(value) ((T)(value))
#define load_lanes(from) (*(from))
#define store_lanes(value, to) (*(to) = (value))
typedef T Lanes;

// clang-format off
#include "sht/butterflies.h"
#include "sht/one_thread.h"
#include "sht/fourier.h"
#include "sht/sums.h"
// clang-format on

__kernel void legendre_synthesis(LEGENDRE_PARAMETERS) {
  const uint ring = get_global_id(0) % sphere.northern;
  const uint level = get_global_id(0) / sphere.northern;
  synthesize_wave(to, from, table, sphere, level, first_order + get_global_id(1), ring);
}

__kernel void legendre_analysis(LEGENDRE_PARAMETERS) {
  const uint row = get_global_id(0) % (sphere.truncation + 1);
  const uint level = get_global_id(0) / (sphere.truncation + 1);
  const uint m = first_order + get_global_id(1);
  if (row < degrees_of_order(sphere, m)) analyze_coefficient(to, from, table, weights, sphere, level, m, row);
}

WITH_MOST_REGISTERS __kernel void fourier_synthesis(FOURIER_PARAMETERS(T, Pair), __global T* work) {
  work += get_global_id(0) * 2 * sphere.nlon;
  synthesize_rings(work, to, from, twiddles, places, sphere, first_level, get_global_id(0));
}

WITH_MOST_REGISTERS __kernel void fourier_analysis(FOURIER_PARAMETERS(Pair, T), __global T* work) {
  work += get_global_id(0) * 2 * sphere.nlon;
  analyze_rings(work, to, from, twiddles, places, sphere, first_level, get_global_id(0));
}
