// Reads points 16 bytes at a time, and sums over them as metric.h defines.
#pragma once

#include "common/dialect.h"
#include "knn/metric.h"

// Coordinates past the last are zeros, which change no sum. `corner` is a multiple of PACK.
INLINE pack load_pack(GLOBAL const T* row, uint corner, uint dimensions) {
  T values[PACK];
  FOR_EACH (i, PACK) values[i] = 0;
  if (dimensions % PACK == 0)
    return corner < dimensions ? *(GLOBAL const pack*)(row + corner) : packed(values);
  FOR_EACH (i, PACK) values[i] = corner + i < dimensions ? row[corner + i] : 0;
  return packed(values);
}

INLINE T plus_terms(T sum, const pack query, const pack reference) {
  T left[PACK];
  T right[PACK];
  unpack(left, query);
  unpack(right, reference);
  FOR_EACH (i, PACK) sum = plus_term(sum, left[i], right[i]);
  return sum;
}

INLINE T plus_squares(T sum, const pack point) {
  T values[PACK];
  unpack(values, point);
  FOR_EACH (i, PACK) sum = fma(values[i], values[i], sum);
  return sum;
}
