// A matrix times a vector, on a GPU: bound by reading the matrix once. The host puts the matrix in A, and n
// is 1.
#include "matmul/product.h"

#define ITEMS 256

#if A_ALONG_K

// ROW_ITEMS work-items share one row, and reduce their sums in local memory.
KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  __local T sums[ITEMS];
  const struct Part part = part_of(layout, group_index(), ITEMS / ROW_ITEMS, 1);
  const uint row = part.row + item_index() / ROW_ITEMS;
  const uint lane = item_index() % ROW_ITEMS;
  __global const Input* line = a + part.a_offset + min(row, layout.m - 1) * layout.a_pitch;
  __global const Input* x = b + part.b_offset;
  T sum = 0;
#if A_ALIGNED && !HALF_INPUTS
#pragma unroll 4
  for (uint k = part.k_begin / PACK + lane; k < part.k_end / PACK; k += ROW_ITEMS) {
    T left[PACK];
    T right[PACK];
    unpack(left, ((__global const pack*)line)[k]);
    unpack(right, ((__global const pack*)x)[k]);
    FOR_EACH (j, PACK) sum = fma(left[j], right[j], sum);
  }
#else
#pragma unroll 8
  for (uint k = part.k_begin + lane; k < part.k_end; k += ROW_ITEMS)
    sum = fma(read_input(line + k), read_input(x + k), sum);
#endif
  sums[item_index()] = sum;
  for (uint stride = ROW_ITEMS / 2; stride > 0; stride /= 2) {
    group_barrier();
    if (lane < stride) sums[item_index()] += sums[item_index() + stride];
  }
  if (lane == 0 && row < layout.m) update(c + part.c_offset + row, sums[item_index()], alpha, beta);
}

#else

// A work-item for each result; the reads are coalesced.
KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  const struct Part part = part_of(layout, group_index(), ITEMS, 1);
  const uint row = part.row + item_index();
  if (row >= layout.m) return;
  T sum = 0;
#pragma unroll 16
  for (uint k = part.k_begin; k < part.k_end; ++k) {
    sum =
        fma(read_input(a + part.a_offset + k * layout.a_pitch + row), read_input(b + part.b_offset + k), sum);
  }
  update(c + part.c_offset + row, sum, alpha, beta);
}

#endif
