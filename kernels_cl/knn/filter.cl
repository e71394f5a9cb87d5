// A filter that leaves the bulk of a search to an f16 matrix product, and still gives the exact answer.
//
// Points are moved and scaled to a (a query) and b (a reference), and rounded to f16. With P their product as
// summed in f32, a pair's exact key in those units (twice the key, for cosine and dot) is at least
//
//   Euclidean      (1 - e) |a|^2 + (1 - e) |b|^2 - 2 P - floor     a and b are measured from a common centre
//   cosine, dot                    -2 e |b|      - 2 P - floor     |a| = 1, and for the cosine |b| = 1
//
// For d dimensions, e = 17/16 2^-10 + (d + 8) 2^-21. The first term covers rounding both factors to 11 bits.
// The second covers the product's sum, even if every addition truncates (d 2^-22), the lengths (d 2^-24) and
// the exact key's own rounding (d 2^-23). The floor, d 2^-23, covers f16's subnormals. The Euclidean case
// uses 2 |a| |b| <= |a|^2 + |b|^2.
//
// The references with the least bounds are a query's candidates, and get exact keys. If the kth of those is
// below the last candidate's bound, no other reference can be among the nearest. Else the query is in doubt,
// and score.cl searches it in full.
#include "knn/rows.h"

#define GROUP 256
// A row of f16 is written by this many work-items, four coordinates at a time.
#define ROW_ITEMS 8
#define SAMPLES 32

INLINE float relative_error(uint dimensions) { return 0x1.1p-10f + (float)(dimensions + 8) * 0x1p-21f; }

// The mean of a sample. Any centre is right, and one among the points makes the bounds tight.
__kernel void find_centre(GLOBAL T* centre, GLOBAL const T* references, uint count, uint dimensions) {
  const uint i = (uint)get_global_id(0);
  if (i >= dimensions) return;
  T sum = 0;
  FOR_EACH (sample, SAMPLES) sum += references[(ulong)sample * count / SAMPLES * dimensions + i];
  centre[i] = sum / SAMPLES;
}

INLINE T sum_over_row(T value, LOCAL T* room) {
  room[item_index()] = value;
  group_barrier();
  T sum = 0;
  FOR_EACH (i, ROW_ITEMS) sum += room[item_index() / ROW_ITEMS * ROW_ITEMS + i];
  return sum;
}

// Writes `places` rows of `pitch` f16, from `count` points and then copies of the last. Each is multiplied by
// `scale`, or if that is 0 made of length 1. `biases` get the term of the bound that is the point's alone.
KERNEL(GROUP, 1)
round_points(GLOBAL ushort4* rounded, GLOBAL float* biases, GLOBAL T* scales, uint places, uint pitch,
             GLOBAL const T* points, ulong first, uint count, uint dimensions, GLOBAL const T* centre,
             T scale) {
  LOCAL_ARRAY(T, room, 2 * GROUP);
  const uint place = group_index() * (GROUP / ROW_ITEMS) + item_index() / ROW_ITEMS;
  const uint lane = item_index() % ROW_ITEMS;
  GLOBAL const T* point = points + (first + min(place, count - 1)) * dimensions;
#if METRIC != EUCLIDEAN
  T length_squared = 0;
#pragma unroll 4
  for (uint corner = lane * PACK; corner < (scale == 0 ? dimensions : 0); corner += ROW_ITEMS * PACK)
    length_squared = plus_squares(length_squared, load_pack(point, corner, dimensions));
  length_squared = sum_over_row(length_squared, room + GROUP);
  if (scale == 0) scale = weight_of(length_squared);
#endif
  T square = 0;
#pragma unroll 4
  for (uint corner = lane * 4; corner < pitch; corner += ROW_ITEMS * 4) {
    T values[4];
    FOR_EACH (part, 4 / PACK) {
      pack moved = load_pack(point, corner + part * PACK, dimensions);
      if (METRIC == EUCLIDEAN) moved -= load_pack(centre, corner + part * PACK, dimensions);
      unpack(values + part * PACK, moved * scale);
      square = plus_squares(square, moved * scale);
    }
    ushort4 bits;
    vstore_half4_rte((float4)((float)values[0], (float)values[1], (float)values[2], (float)values[3]), 0,
                     (half*)&bits);
    if (place < places) rounded[((ulong)place * pitch + corner) / 4] = bits;
  }
  const float total = (float)sum_over_row(square, room);
  if (lane != 0 || place >= places) return;
  const float error = relative_error(dimensions);
  biases[place] = METRIC == EUCLIDEAN ? (1 - error) * total : -2 * error * sqrt(total);
  if (scales) scales[place] = scale;
}

// A work-item for each candidate. It also empties the list of queries in doubt.
__kernel void score_candidates(GLOBAL T* keys, GLOBAL uint* doubts, GLOBAL const uint* candidates,
                               uint for_each, GLOBAL const T* references, GLOBAL const T* queries,
                               ulong first_query, uint in_batch, uint dimensions) {
  const uint slot = (uint)get_global_id(0);
  if (slot == 0) doubts[0] = 0;
  if (slot >= in_batch * for_each) return;
  queries += (first_query + slot / for_each) * dimensions;
  references += (ulong)candidates[slot] * dimensions;
  T sum = 0;
  T query_square = 0;
  T square = 0;
#pragma unroll 8
  for (uint corner = 0; corner < dimensions; corner += PACK) {
    const pack query = load_pack(queries, corner, dimensions);
    const pack reference = load_pack(references, corner, dimensions);
    sum = plus_terms(sum, query, reference);
    query_square = plus_squares(query_square, query);
    square = plus_squares(square, reference);
  }
  keys[slot] = key_of(sum, weight_of(query_square), weight_of(square));
}

// A work-item for each query. `doubts` is a list as in chosen.h.
__kernel void find_doubts(GLOBAL uint* doubts, GLOBAL const T* nearest_keys, uint k,
                          GLOBAL const float* bounds, uint for_each, GLOBAL const float* query_biases,
                          GLOBAL const T* query_scales, T reference_scale, uint in_batch, uint dimensions) {
  const uint query = (uint)get_global_id(0);
  if (query >= in_batch) return;
  const T kth = nearest_keys[query * k + k - 1];
  const T scaled = METRIC == COSINE ? kth : kth * query_scales[query] * reference_scale;
  const float others = bounds[query * for_each + for_each - 1] - (float)dimensions * 0x1p-23f;
  const bool is_certain = METRIC == EUCLIDEAN ? scaled < others + query_biases[query] : 2 * scaled < others;
  if (!is_certain) doubts[1 + atomic_inc(doubts)] = query;
}
