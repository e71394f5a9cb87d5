// The exact keys of a batch of queries, as a matrix with a row for each, from which select.cl picks.
//
// A sum must run over the dimensions in order, so it belongs to one work-item. A work-item has HELD
// references and QUERIES queries. The work-group reads slabs of its references with coalesced loads, each
// fetched while the one before is summed, and hands them over through local memory. With few queries that
// runs at the speed of memory. The host defines HELD and QUERIES.
#include "common/registers.h"
#include "knn/chosen.h"
#include "knn/rows.h"

#define GROUP 128
#define TILE (GROUP * HELD)
#define LOADS 8
// In packs. The odd pitch avoids bank conflicts.
#define DEPTH (LOADS / HELD)
#define PITCH (DEPTH + 1)

struct Slab {
  pack references[LOADS];
  pack query;
};

// Rows past the last repeat it, and are not stored.
INLINE void fetch(struct Slab* slab, GLOBAL const T* references, uint rows, GLOBAL const T* query,
                  uint first_pack, uint dimensions) {
  const uint corner = (first_pack + item_index() % DEPTH) * PACK;
  FOR_EACH (i, LOADS) {
    const uint row = min((item_index() + i * GROUP) / DEPTH, rows - 1);
    slab->references[i] = load_pack(references + (ulong)row * dimensions, corner, dimensions);
  }
  slab->query = load_pack(query, corner, dimensions);
}

WITH_MOST_REGISTERS KERNEL(GROUP, 1)
    score(GLOBAL T* keys, uint pitch, GLOBAL const T* references, uint count, GLOBAL const T* queries,
          ulong first_query, uint in_batch, GLOBAL const uint* chosen, uint dimensions) {
  LOCAL_ARRAY(pack, staged_references, TILE * PITCH);
  LOCAL_ARRAY(pack, staged_queries, GROUP);
  LOCAL_ARRAY(T, query_weights, QUERIES);
  const uint item = item_index();
  const uint query_tiles = (in_batch + QUERIES - 1) / QUERIES;
  const uint first = group_index() % query_tiles * QUERIES;
  const uint end = min(first + QUERIES, count_of(chosen, in_batch));
  if (first >= end) return;
  const uint corner = group_index() / query_tiles * TILE;
  references += (ulong)corner * dimensions;
  GLOBAL const T* query =
      queries + (first_query + query_at(chosen, min(first + item / DEPTH, end - 1))) * dimensions;

  T sums[QUERIES][HELD];
  T squares[HELD];
  T query_square = 0;
  FOR_EACH (r, HELD) {
    FOR_EACH (q, QUERIES) sums[q][r] = 0;
    squares[r] = 0;
  }
  const uint packs = (dimensions + PACK - 1) / PACK;
  struct Slab slab;
  fetch(&slab, references, count - corner, query, 0, dimensions);
  for (uint done = 0; done < packs; done += DEPTH) {
    FOR_EACH (i, LOADS)
      staged_references[(item + i * GROUP) / DEPTH * PITCH + item % DEPTH] = slab.references[i];
    staged_queries[item] = slab.query;
    group_barrier();
    if (done + DEPTH < packs) fetch(&slab, references, count - corner, query, done + DEPTH, dimensions);
    const uint depth = min((uint)DEPTH, packs - done);
#pragma unroll 1
    for (uint i = 0; i < depth; ++i) {
      pack mine[HELD];
      FOR_EACH (r, HELD) mine[r] = staged_references[(item + r * GROUP) * PITCH + i];
      FOR_EACH (q, QUERIES) {
        const pack theirs = staged_queries[q * DEPTH + i];
        FOR_EACH (r, HELD) sums[q][r] = plus_terms(sums[q][r], theirs, mine[r]);
      }
      if (METRIC != COSINE) continue;
      FOR_EACH (r, HELD) squares[r] = plus_squares(squares[r], mine[r]);
      if (item < QUERIES) query_square = plus_squares(query_square, staged_queries[item * DEPTH + i]);
    }
    // Inside the loop, since PoCL 5 and 7 miscompile this kernel with a barrier after it.
    if (METRIC == COSINE && done + DEPTH >= packs && item < QUERIES)
      query_weights[item] = weight_of(query_square);
    group_barrier();
  }

  T weights[HELD];
  FOR_EACH (r, HELD) weights[r] = weight_of(squares[r]);
  FOR_EACH (q, QUERIES) {
    if (first + q >= end) continue;
    GLOBAL T* row = keys + (ulong)query_at(chosen, first + q) * pitch + corner + item;
    const T query_weight = METRIC == COSINE ? query_weights[q] : 0;
    FOR_EACH (r, HELD) {
      if (corner + item + r * GROUP < count) row[r * GROUP] = key_of(sums[q][r], query_weight, weights[r]);
    }
  }
}

__kernel void write_results(GLOBAL long* all_indices, GLOBAL T* all_distances, GLOBAL const T* keys,
                            GLOBAL const uint* indices, ulong first, ulong count, int finished) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  all_indices[first + i] = indices[i];
  all_distances[first + i] = finished != 0 ? result_of(keys[i]) : keys[i];
}
