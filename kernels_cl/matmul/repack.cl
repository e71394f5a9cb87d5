// Repacks an operand k-major, with 16-byte aligned rows, for mma.cl. A work-group moves a 64 x 64 square,
// through local memory if it has to be transposed.
#include "matmul/product.h"

#define SIDE 64
#define ITEMS 256

KERNEL(ITEMS, 1)
repack(GLOBAL Input* to, GLOBAL const Input* from, uint outers, uint depth, ulong to_pitch) {
  GROUP_SHARED Input square[SIDE][SIDE + 1];
  const uint across = (depth + SIDE - 1) / SIDE;
  const uint down = (outers + SIDE - 1) / SIDE;
  const ulong matrix = group_index() / (across * down);
  const uint first_outer = group_index() / across % down * SIDE;
  const uint first_k = group_index() % across * SIDE;
  const uint x = item_index() % SIDE;
  from += matrix * outers * depth;
  to += matrix * outers * to_pitch;

  Input held[SIDE * SIDE / ITEMS];
  FOR_EACH (i, SIDE * SIDE / ITEMS) {
    const uint y = item_index() / SIDE + i * (ITEMS / SIDE);
    const uint outer = first_outer + (ALONG_K ? y : x);
    const uint k = first_k + (ALONG_K ? x : y);
    held[i] = outer < outers && k < depth ? from[index_of(outer, k, ALONG_K ? depth : outers, ALONG_K)] : 0;
  }
#if !ALONG_K
  FOR_EACH (i, SIDE * SIDE / ITEMS) square[x][item_index() / SIDE + i * (ITEMS / SIDE)] = held[i];
  group_barrier();
#endif
  FOR_EACH (i, SIDE * SIDE / ITEMS) {
    const uint y = item_index() / SIDE + i * (ITEMS / SIDE);
    if (first_outer + y >= outers || first_k + x >= depth) continue;
    to[(first_outer + y) * to_pitch + first_k + x] = ALONG_K ? held[i] : square[y][x];
  }
}
