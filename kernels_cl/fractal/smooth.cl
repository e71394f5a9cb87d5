// Turns the ends of orbits into continuous counts, or with `adds_count` off into what they exceed the counts
// by.
#include "arithmetic.h"
#include "formulas.h"
#include "smooth.h"
#include "view.h"

__kernel void smooth(__global float* results, __global const uint* counts, __global const Complex* lasts,
                     VIEW_PARAMETERS, uint lag, float degree, uint adds_count) {
  const ulong at = get_global_id(0);
  const uint row = at / width;
  if (row >= rows) return;
  const Complex point =
      complex_of(coordinate((real)(at - (ulong)row * width), middle_column, spacing, centre_re),
                 coordinate((real)(top + row), middle_row, -spacing, centre_im));
  const uint count = counts[offset + at];
  const float excess = excess_of(FRACTAL, count, iterations, lasts[offset + at], lag,
                                 added_c(FRACTAL, point, complex_of(c_re, c_im)), degree);
  results[offset + at] = adds_count ? (float)count + excess : excess;
}
