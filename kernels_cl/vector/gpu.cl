// Memory-bound, so what matters is 16-byte accesses and enough of them in flight.
//
// `map` gives each work-item one vector. `reduce` gives each work-group a chunk: a work-item folds its
// vectors in registers, eight loads at a time, and the work-group folds the work-items in local memory. Every
// fold halves, so the sum is pairwise.
#include "vector/operations.h"

#if T_BYTES == 4
#define WIDTH 4
#else
#define WIDTH 2
#endif
typedef JOIN(ELEMENT, WIDTH) elements;
typedef JOIN(TOTAL, WIDTH) totals;
#define widen JOIN(convert_, JOIN(TOTAL, WIDTH))

#if OPERATION <= SAXPY

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(__global ELEMENT* result,
                                                                     __global const ELEMENT* x,
                                                                     __global const ELEMENT* y, ELEMENT alpha,
                                                                     ulong count) {
  const ulong item = get_global_id(0);
  if ((item + 1) * WIDTH <= count) {
    ((__global elements*)result)[item] =
        MAP(alpha, ((__global const elements*)x)[item], ((__global const elements*)y)[item]);
  } else {
    for (ulong i = item * WIDTH; i < count; ++i) result[i] = MAP(alpha, x[i], y[i]);
  }
}

#else

#define BATCH 8
#define BATCHES (CHUNK / (GROUP * WIDTH * BATCH))
#if BATCHES * GROUP * WIDTH * BATCH != CHUNK
#error "GROUP must be a power of two, at most 512"
#endif

INLINE totals terms_at(__global const T* x, __global const T* y, ulong index) {
  const totals left = widen(((__global const elements*)x)[index]);
  return OPERATION == DOT ? left * widen(((__global const elements*)y)[index]) : left;
}

INLINE totals padded_terms_at(__global const T* x, __global const T* y, ulong index, ulong count) {
  TOTAL terms[WIDTH];
#pragma unroll
  for (int lane = 0; lane < WIDTH; ++lane) terms[lane] = PADDED_TERM(x, y, index * WIDTH + lane, count);
  return JOIN(vload, WIDTH)(0, terms);
}

INLINE totals fold(totals* values, const int count) {
#pragma unroll
  for (int i = 0; i < count - 1; ++i) values[count + i] = COMBINE(values[2 * i], values[2 * i + 1]);
  return values[2 * count - 2];
}

// In the last chunk every load is still made, at a clamped index, so that all are in flight at once.
INLINE totals fold_item(__global const T* x, __global const T* y, ulong first, ulong count,
                        const bool whole) {
  const ulong vectors = count / WIDTH;
  const totals ragged = whole ? (totals)0 : padded_terms_at(x, y, vectors, count);
  const totals padding = (totals)(whole ? 0 : IDENTITY(x));
  if (!whole && vectors == 0) return first == 0 ? ragged : padding;
  totals batches[2 * BATCHES];
#pragma unroll
  for (int batch = 0; batch < BATCHES; ++batch) {
    totals terms[2 * BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const ulong index = first + (batch * BATCH + i) * GROUP;
      const totals loaded = terms_at(x, y, whole ? index : min(index, vectors - 1));
      terms[i] = whole || index < vectors ? loaded : index == vectors ? ragged : padding;
    }
    batches[batch] = fold(terms, BATCH);
  }
  return fold(batches, BATCHES);
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce(__global TOTAL* partials,
                                                                        __global const T* x,
                                                                        __global const T* y, ulong count) {
  __local TOTAL items[GROUP];
  const uint item = get_local_id(0);
  const ulong chunk = get_group_id(0);
  const ulong first = chunk * (CHUNK / WIDTH) + item;
  const totals lanes = (chunk + 1) * CHUNK <= count ? fold_item(x, y, first, count, true)
                                                    : fold_item(x, y, first, count, false);
#if WIDTH == 4
  const JOIN(TOTAL, 2) pair = COMBINE(lanes.lo, lanes.hi);
#else
  const totals pair = lanes;
#endif
  items[item] = COMBINE(pair.x, pair.y);
  for (uint stride = GROUP / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < stride) items[item] = COMBINE(items[item], items[item + stride]);
  }
  if (item == 0) partials[chunk] = items[0];
}

#endif
