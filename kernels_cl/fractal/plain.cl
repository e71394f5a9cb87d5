// The textbook kernel: a work-item takes PIXELS neighbours in a row, one after another. Any local size works.
#include "arithmetic.h"
#include "formulas.h"
#include "orbit.h"
#include "view.h"

__kernel void fractal(__global uint* counts, __global Complex* lasts, VIEW_PARAMETERS) {
  const uint left = get_global_id(0) * PIXELS;
  const uint row = get_global_id(1);
  if (row >= rows) return;
  const real y = coordinate((real)(top + row), middle_row, -spacing, centre_im);
  for (uint column = left; column < left + PIXELS && column < width; ++column) {
    const Complex point = complex_of(coordinate((real)column, middle_column, spacing, centre_re), y);
    const Orbit orbit = plain_orbit(FRACTAL, point, complex_of(c_re, c_im), iterations);
    const ulong at = offset + (ulong)row * width + column;
    counts[at] = orbit.count;
    if (KEEPS_LAST) lasts[at] = orbit.last;
  }
}
