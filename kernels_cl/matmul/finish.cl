// Sums the partial results (slabs) of a split-k product, in a fixed order. With no slabs it only scales C.
//
// There may be hundreds of slabs and few elements, so SHARERS work-items share the sum for one element.
#include "matmul/product.h"

__kernel void finish(__global Output* c, __global const T* slabs, ulong first_element, ulong matrix_size,
                     ulong count, uint splits, T alpha, T beta) {
  __local T sums[256];
  const uint width = get_local_size(0) / SHARERS;
  const uint item = item_index();
  const ulong element = get_group_id(0) * width + item % width;
  T sum = 0;
  if (element < count) {
    const ulong first = element / matrix_size * splits * matrix_size + element % matrix_size;
#pragma unroll 8
    for (uint split = item / width; split < splits; split += SHARERS)
      sum += slabs[first + split * matrix_size];
  }
#if SHARERS > 1
  sums[item] = sum;
  group_barrier();
  if (item >= width) return;
  for (uint sharer = 1; sharer < SHARERS; ++sharer) sum += sums[item + sharer * width];
#endif
  if (element < count) update(c + first_element + element, sum, alpha, beta);
}
