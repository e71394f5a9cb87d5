// For CPUs, whose compilers do not vectorise divergent loops. A work-item takes a tile LANES wide and CHAINS
// high: a vector for each row, so that one row's step hides the latency of another's. Lanes that have escaped
// run on with their counts frozen, and the exit test runs every BATCH steps.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpsabi"  // about passing wide vectors, but every call here is inlined
#endif
#define ON_VECTORS
#include "arithmetic.h"
#include "formulas.h"
#include "view.h"

// All ones in a lane for true, as comparisons give.
#if IS_DOUBLE
typedef VECTOR_OF(long) mask;
#else
typedef VECTOR_OF(int) mask;
#endif
typedef VECTOR_OF(uint) tally;

__constant T kLaneNumbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

typedef struct {
  Complex z;
  Complex c;
  mask going;
  mask count;
} Orbits;

INLINE Orbits start(Complex point, Complex parameter, uint iterations) {
  // isnan is always false. With a constant 0, LLVM extends i1 vectors, which Oclgrind gets wrong.
  const mask known =
      FRACTAL == kMandelbrot ? (outside_cardioid(point) < 0) | (outside_disc(point) < 0) : isnan(point.re);
  const Orbits orbits = {first_z(FRACTAL, point), added_c(FRACTAL, point, parameter), ~known,
                         known & (mask)iterations};
  return orbits;
}

INLINE void step_all(Orbits* tile) {
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) {
    tile[chain].going &= reach(FRACTAL, tile[chain].z) < limit(FRACTAL);
    tile[chain].count -= tile[chain].going;
    tile[chain].z = advance(FRACTAL, tile[chain].z, tile[chain].c);
  }
}

INLINE bool any_going(const Orbits* tile) {
  mask going = 0;
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) going |= tile[chain].going;
  return any(going);
}

INLINE void store(tally counts, __global uint* line, uint room) {
  if (room >= LANES) {
    store_vector(counts, 0, line);
    return;
  }
  uint lanes[LANES];
  store_vector(counts, 0, lanes);
  for (uint lane = 0; lane < room; ++lane) line[lane] = lanes[lane];
}

__kernel void fractal(__global uint* counts, VIEW_PARAMETERS) {
  const uint left = get_global_id(0) * LANES;
  const uint first_row = get_global_id(1) * CHAINS;
  if (left >= width || first_row >= rows) return;

  const real x = coordinate((T)left + load_vector(0, kLaneNumbers), middle_column, spacing, centre_re);
  Orbits tile[CHAINS];
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) {
    const real y = coordinate((T)(top + first_row + chain), middle_row, -spacing, centre_im);
    tile[chain] = start(complex_of(x, y), complex_of(c_re, c_im), iterations);
  }

  for (uint odd = iterations % BATCH; odd > 0; --odd) step_all(tile);
  for (uint batches = iterations / BATCH; batches > 0 && any_going(tile); --batches) {
#pragma unroll
    for (int taken = 0; taken < BATCH; ++taken) step_all(tile);
  }

#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) {
    const uint row = first_row + chain;
    if (row < rows)
      store(VECTOR_OF(convert_uint)(tile[chain].count), counts + offset + (ulong)row * width + left,
            width - left);
  }
}
