// Each work-item is a CPU thread that walks one chunk in native vectors.
//
// Large results use non-temporal stores, which avoid reading each line before it is overwritten. A reduction
// folds 16 vectors in registers, stores the result in a private array, and folds the array: pairwise
// throughout.
#include "common/prefetch.h"
#include "vector/operations.h"

typedef JOIN(ELEMENT, LANES) elements;
typedef JOIN(TOTAL, LANES) totals;
#define widen JOIN(convert_, JOIN(TOTAL, LANES))

#if OPERATION <= SAXPY

__kernel void map(__global ELEMENT* result, __global const ELEMENT* x, __global const ELEMENT* y,
                  ELEMENT alpha, ulong count) {
  const ulong first = (ulong)get_global_id(0) * CHUNK;
  const ulong end = min(first + CHUNK, count);
  for (ulong i = first / LANES; i < end / LANES; ++i) {
    const elements value = MAP(alpha, ((__global const elements*)x)[i], ((__global const elements*)y)[i]);
#if STREAM && defined(__x86_64__)
    __builtin_nontemporal_store(value, (__global elements*)result + i);
#else
    ((__global elements*)result)[i] = value;
#endif
  }
  for (ulong i = end / LANES * LANES; i < end; ++i) result[i] = MAP(alpha, x[i], y[i]);
}

#else

// A core reads memory fastest in about eight streams, which dot divides between its two arrays. A batch
// takes a run of vectors from each stream.
#define STREAMS (OPERATION == DOT ? 4 : 8)
#define BATCH 16
#define RUN (BATCH / STREAMS)
#define BATCHES (CHUNK / (LANES * BATCH))

INLINE totals terms_at(__global const T* x, __global const T* y, ulong index, ulong count, const bool whole) {
  if (!whole) {
    TOTAL terms[LANES];
    for (int lane = 0; lane < LANES; ++lane) terms[lane] = PADDED_TERM(x, y, index * LANES + lane, count);
    return load_vector(0, terms);
  }
  const totals left = widen(((__global const elements*)x)[index]);
  return OPERATION == DOT ? left * widen(((__global const elements*)y)[index]) : left;
}

INLINE totals fold_batch(__global const T* x, __global const T* y, ulong first, ulong stride, ulong count,
                         const bool whole) {
  totals terms[2 * BATCH];
#pragma unroll
  for (int i = 0; i < BATCH; ++i) terms[i] = terms_at(x, y, first + i / RUN * stride + i % RUN, count, whole);
#pragma unroll
  for (int i = 0; i < BATCH - 1; ++i) terms[BATCH + i] = COMBINE(terms[2 * i], terms[2 * i + 1]);
  return terms[2 * BATCH - 2];
}

__kernel void reduce(__global TOTAL* partials, __global const T* x, __global const T* y, ulong count) {
  const ulong chunk = get_global_id(0);
  totals batches[BATCHES];
  const ulong start = chunk * (CHUNK / LANES);
  const int used = min((count - chunk * CHUNK - 1) / (BATCH * LANES) + 1, (ulong)BATCHES);
  const int whole = min((count - chunk * CHUNK) / (BATCH * LANES), (ulong)BATCHES);
  for (int batch = 0; batch < whole; ++batch)
    batches[batch] = fold_batch(x, y, start + batch * RUN, whole * RUN, count, true);
  if (whole < used) batches[whole] = fold_batch(x, y, start + whole * BATCH, RUN, count, false);
  // The next chunk's streams start up while this one is folded.
  for (int stream = 0; stream < STREAMS; ++stream) {
    prefetch_to(3, x + (chunk + 1) * CHUNK + stream * (CHUNK / STREAMS));
    if (OPERATION == DOT) prefetch_to(3, y + (chunk + 1) * CHUNK + stream * (CHUNK / STREAMS));
  }
  for (int left = used; left > 1;) {
    const int pairs = left / 2;
    left -= pairs;
    for (int i = 0; i < pairs; ++i) batches[i] = COMBINE(batches[i], batches[left + i]);
  }
  TOTAL lanes[LANES];
  store_vector(batches[0], 0, lanes);
  for (int left = LANES / 2; left > 0; left /= 2) {
    for (int i = 0; i < left; ++i) lanes[i] = COMBINE(lanes[i], lanes[i + left]);
  }
  partials[chunk] = lanes[0];
}

#endif
