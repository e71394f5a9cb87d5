// For CPUs, whose compilers do not vectorise divergent loops. A work-item takes a tile LANES wide and CHAINS
// high: a vector for each row, so that one row's step hides the latency of another's. Lanes that have escaped
// run on with their counts frozen, and the exit test runs every BATCH steps.
#define ON_VECTORS
#include "arithmetic.h"
#include "formulas.h"
#include "view.h"

typedef VECTOR_OF(uint) tally;

typedef struct {
  Complex z;
  Complex c;
  Complex last;
  mask going;
  mask count;
} Orbits;

INLINE Orbits start(Complex point, Complex parameter, uint iterations) {
  // isnan is always false. With a constant 0, LLVM extends i1 vectors, which Oclgrind gets wrong.
  const mask known =
      FRACTAL == kMandelbrot ? (outside_cardioid(point) < 0) | (outside_disc(point) < 0) : isnan(point.re);
  const Complex z = first_z(FRACTAL, point);
  const Orbits orbits = {z, added_c(FRACTAL, point, parameter), z, ~known, known & (mask)iterations};
  return orbits;
}

INLINE void step_all(Orbits* tile) {
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) {
    tile[chain].going &= reach(FRACTAL, tile[chain].z) < limit(FRACTAL);
    tile[chain].count -= tile[chain].going;
#if KEEPS_LAST
    tile[chain].last.re = select(tile[chain].last.re, tile[chain].z.re, tile[chain].going);
    tile[chain].last.im = select(tile[chain].last.im, tile[chain].z.im, tile[chain].going);
#endif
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

INLINE void store_last(Complex last, __global T* line, uint room) {
  T re[LANES], im[LANES];
  store_vector(last.re, 0, re);
  store_vector(last.im, 0, im);
  for (uint lane = 0; lane < min(room, (uint)LANES); ++lane) {
    line[2 * lane] = re[lane];
    line[2 * lane + 1] = im[lane];
  }
}

__kernel void fractal(__global uint* counts, __global T* lasts, VIEW_PARAMETERS) {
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
    if (row >= rows) continue;
    const ulong at = offset + (ulong)row * width + left;
    store(VECTOR_OF(convert_uint)(tile[chain].count), counts + at, width - left);
    if (KEEPS_LAST) store_last(tile[chain].last, lasts + 2 * at, width - left);
  }
}
