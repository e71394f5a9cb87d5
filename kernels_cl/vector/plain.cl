// A work-item for each element, or for each chunk of a reduction.
#include "vector/operations.h"

#if OPERATION <= SAXPY

__kernel void map(__global ELEMENT* result, __global const ELEMENT* x, __global const ELEMENT* y,
                  ELEMENT alpha, ulong count) {
  const ulong i = get_global_id(0);
  if (i < count) result[i] = MAP(alpha, x[i], y[i]);
}

#else

// Pairwise in one pass: like a binary counter, `pending[level]` holds a run of 2^level terms until the next
// such run is complete.
__kernel void reduce(__global TOTAL* partials, __global const T* x, __global const T* y, ulong count) {
  const ulong first = (ulong)get_global_id(0) * CHUNK;
  if (first >= count) return;
  TOTAL pending[15];
  TOTAL run = 0;
  for (uint i = 0; i < CHUNK; ++i) {
    run = PADDED_TERM(x, y, first + i, count);
    uint level = 0;
    for (; (i >> level) & 1; ++level) run = COMBINE(pending[level], run);
    pending[level] = run;
  }
  partials[get_global_id(0)] = run;
}

#endif
