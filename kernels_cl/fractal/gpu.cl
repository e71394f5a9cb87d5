// For GPUs. A warp is as slow as its slowest pixel, so work-groups are only GROUP_X wide: at 8, a warp covers
// 8 x 4 pixels, whose orbits are more alike than those of 32 in a line, and still stores whole 32-byte
// sectors. Most pixels take only a few steps, so a work-group does PIXELS such tiles side by side to amortise
// its launch.
#include "arithmetic.h"
#include "formulas.h"
#include "orbit_in_batches.h"
#include "view.h"

__kernel void fractal(__global uint* counts, __global Complex* lasts, VIEW_PARAMETERS) {
  const uint left = get_group_id(0) * (GROUP_X * PIXELS) + get_local_id(0);
  const uint row = get_global_id(1);
  if (row >= rows) return;
  const ulong line = offset + (ulong)row * width;
  const real y = coordinate((real)(top + row), middle_row, -spacing, centre_im);
  const uint end = min(width, left + GROUP_X * PIXELS);
  for (uint column = left; column < end; column += GROUP_X) {
    const Complex point = complex_of(coordinate((real)column, middle_column, spacing, centre_re), y);
    const Orbit orbit = orbit_in_batches(FRACTAL, point, complex_of(c_re, c_im), iterations);
    counts[line + column] = orbit.count;
    if (KEEPS_LAST) lasts[line + column] = orbit.last;
  }
}
