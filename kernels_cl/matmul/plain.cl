// The textbook product: a work-item for each element of C.
#include "matmul/product.h"

__kernel void matmul(PRODUCT_PARAMETERS) {
  const struct Part part = part_of(layout, group_index(), 1, get_local_size(0));
  const uint column = part.column + item_index();
  if (column >= layout.n) return;
  T sum = 0;
  for (uint k = part.k_begin; k < part.k_end; ++k) {
    sum += read_input(a + part.a_offset + index_of(part.row, k, layout.a_pitch, A_ALONG_K)) *
           read_input(b + part.b_offset + index_of(column, k, layout.b_pitch, B_ALONG_K));
  }
  update(c + part.c_offset + (ulong)part.row * layout.n + column, sum, alpha, beta);
}
