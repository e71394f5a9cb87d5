// For CPUs, where one orbit's step is a chain of dependent operations. A work-item takes PIXELS of a row, and
// keeps 4 * CHAINS of their orbits in the lanes of vectors. Those take plain steps together until one needs
// anything else. That one is then seen to as a scalar, and once it ends its lane gets the next pixel.
#include "fractal/arithmetic.h"
#include "fractal/elementary.h"
#include "zoom/perturbation.h"

#define WIDTH (4 * CHAINS)

typedef struct {
  double delta_re[WIDTH];
  double delta_im[WIDTH];
  double dc_re[WIDTH];
  double dc_im[WIDTH];
  long is_busy[WIDTH];  // as a mask
  long needs_review[WIDTH];
  uint at[WIDTH];
  uint count[WIDTH];
  uint column[WIDTH];
} Lanes;

typedef struct {
  double4 re;
  double4 im;
  double4 small_norm;
} Points;

INLINE Points gathered(__global const Point* from, const uint* at) {
  const double4 a = vload4(0, (__global const double*)(from + at[0]));
  const double4 b = vload4(0, (__global const double*)(from + at[1]));
  const double4 c = vload4(0, (__global const double*)(from + at[2]));
  const double4 d = vload4(0, (__global const double*)(from + at[3]));
  const Points points = {(double4)(a.x, b.x, c.x, d.x), (double4)(a.y, b.y, c.y, d.y),
                         (double4)(a.z, b.z, c.z, d.z)};
  return points;
}

// The loop of `deep_orbit`, for at most `most` steps. Returns how many it took.
INLINE uint step_together(Lanes* lanes, uint most, __global const Point* reference) {
  double4 re[CHAINS], im[CHAINS];
  Points points[CHAINS];
  long4 needs_review[CHAINS];
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) {
    re[chain] = vload4(chain, lanes->delta_re);
    im[chain] = vload4(chain, lanes->delta_im);
    points[chain] = gathered(reference, lanes->at + 4 * chain);
  }
  uint taken = 0;
  for (long4 any_lane = 0; taken < most && !any(any_lane);) {
    ++taken;
#pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain) {
      const double4 sum_re = fma((double4)2.0, points[chain].re, re[chain]);
      const double4 sum_im = fma((double4)2.0, points[chain].im, im[chain]);
      const double4 next_re = fma(sum_re, re[chain], fma(-sum_im, im[chain], vload4(chain, lanes->dc_re)));
      im[chain] = fma(sum_re, im[chain], fma(sum_im, re[chain], vload4(chain, lanes->dc_im)));
      re[chain] = next_re;
      points[chain] = gathered(reference + taken, lanes->at + 4 * chain);
      const double4 z_re = points[chain].re + re[chain];
      const double4 z_im = points[chain].im + im[chain];
      const double4 z_norm = fma(z_re, z_re, z_im * z_im);
      const double4 delta_norm = fma(re[chain], re[chain], im[chain] * im[chain]);
      needs_review[chain] =
          ((z_norm < delta_norm) | (z_norm >= 4.0) | (delta_norm < points[chain].small_norm)) &
          vload4(chain, lanes->is_busy);
      any_lane |= needs_review[chain];
    }
  }
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) {
    vstore4(re[chain], chain, lanes->delta_re);
    vstore4(im[chain], chain, lanes->delta_im);
    vstore4(needs_review[chain], chain, lanes->needs_review);
  }
  return taken;
}

INLINE uint steps_left(const Lanes* lanes, int lane, DeepView view) {
  return min(view.length - lanes->at[lane], view.iterations - lanes->count[lane]);
}

INLINE void put_in_lane(Lanes* lanes, int lane, DeepOrbit orbit, Complex delta) {
  lanes->delta_re[lane] = delta.re;
  lanes->delta_im[lane] = delta.im;
  lanes->at[lane] = orbit.at;
  lanes->count[lane] = orbit.count;
}

// Takes a lane's orbit on to its next plain step, or returns false at its end.
INLINE bool resume(Lanes* lanes, int lane, DeepOrbit* orbit, uint row, TABLE_PARAMETERS) {
  const Wide dc = dc_of(lanes->column[lane], row, view);
  if (!step_while_small(orbit, dc, view, reference, skips)) return false;
  put_in_lane(lanes, lane, *orbit, narrowed(orbit->delta));
  lanes->dc_re[lane] = narrowed(dc).re;
  lanes->dc_im[lane] = narrowed(dc).im;
  return true;
}

__kernel void zoom(__global uint* counts, __global Complex* lasts, ulong offset, uint top, uint rows,
                   TABLE_PARAMETERS) {
  const uint row = get_global_id(1);
  uint next_column = get_global_id(0) * PIXELS;
  if (next_column >= view.width || row >= rows) return;
  const uint end_column = min(next_column + PIXELS, view.width);
  const ulong line = offset + (ulong)row * view.width;

  Lanes lanes;
  for (int lane = 0; lane < WIDTH; ++lane) lanes.is_busy[lane] = 0;
  for (uint taken = 0;;) {
    uint most = UINT_MAX;
    for (int lane = 0; lane < WIDTH; ++lane) {
      DeepOrbit orbit = new_orbit();
      bool is_busy = lanes.is_busy[lane] != 0;
      bool is_ready = false;
      if (is_busy) {
        orbit.at = lanes.at[lane] += taken;
        orbit.count = lanes.count[lane] += taken;
        is_ready = lanes.needs_review[lane] == 0 && steps_left(&lanes, lane, view) != 0;
      }
      if (is_busy && !is_ready) {
        Complex delta = complex_of(lanes.delta_re[lane], lanes.delta_im[lane]);
        Point point = reference[orbit.at];
        is_ready = review_step(&orbit, &delta, &point, view);
        put_in_lane(&lanes, lane, orbit, delta);
        if (!is_ready) orbit.delta = normalised(delta.re, delta.im, 0);
      }
      while (!is_ready && (is_busy || next_column < end_column)) {
        if (!is_busy) lanes.column[lane] = next_column++;
        is_busy = is_ready = resume(&lanes, lane, &orbit, top + row, view, reference, skips);
        if (is_ready) break;
        counts[line + lanes.column[lane]] = orbit.count;
        if (KEEPS_LAST) lasts[line + lanes.column[lane]] = orbit.z;
        orbit = new_orbit();
      }
      lanes.is_busy[lane] = is_busy ? -1 : 0;
      if (is_busy) {
        most = min(most, steps_left(&lanes, lane, view));
      } else {  // it follows the reference itself
        put_in_lane(&lanes, lane, orbit, complex_of(0, 0));
        lanes.dc_re[lane] = lanes.dc_im[lane] = 0;
      }
    }
    if (most == UINT_MAX) return;
    taken = step_together(&lanes, most, reference);
  }
}
