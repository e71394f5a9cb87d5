// A work-item counts one pixel. Work-groups are narrow, so that a warp's orbits are alike and read the same
// part of the reference.
#include "fractal/arithmetic.h"
#include "fractal/elementary.h"
#include "zoom/perturbation.h"

__kernel void zoom(__global uint* counts, __global Complex* lasts, ulong offset, uint top, uint rows,
                   TABLE_PARAMETERS) {
  const uint column = get_global_id(0);
  const uint row = get_global_id(1);
  if (column >= view.width || row >= rows) return;
  const DeepOrbit orbit = deep_orbit(column, top + row, view, reference, skips);
  const ulong at = offset + (ulong)row * view.width + column;
  counts[at] = orbit.count;
  if (KEEPS_LAST) lasts[at] = orbit.z;
}
