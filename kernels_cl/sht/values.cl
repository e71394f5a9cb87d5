// Fills a table, or a slice of one; see values.h.
#include "sht/prelude.h"

#define FOR_RINGS(i, count) for (ulong i = 0; i < (count); ++i)

#include "sht/values.h"

__kernel void tabulate(__global T* table, __global const double* sines, __global const double* starts,
                       __global const double* steps, struct Sphere sphere) {
  const uint ring = get_global_id(0) * RUN;
  if (ring < sphere.pitch)
    tabulate_run(table, sines, starts, steps, sphere, sphere.table_order + get_global_id(1), ring);
}
