// The Euclidean search of many queries on a GPU, shaped like a matrix product whose results are filtered
// rather than stored.
//
// References are shuffled, and then taken in stages, each a few times as long as all before it. `filter`
// appends to a query's list those that beat its kth nearest so far, and `keep_nearest` sorts the list and
// cuts it back to k. By the shuffle, a stage adds only a few times k, whatever the order of the references
// and however many are equal. A list that overflows anyway is rebuilt by a slow path. The host defines ROOM,
// the length of a list, and KEPT, the power of two that k rounds up to.
#include "common/dialect.h"
#include "common/registers.h"
#include "knn/bitonic.h"

// Half packs leave a work-item 16 sums rather than 64.
#if FEW_REGISTERS && T_BYTES == 4
#undef PACK
#define PACK 2
#define pack float2
#define unpack(to, from) vstore2(from, 0, to)
#define packed(from) vload2(0, from)
#endif

// Unrolled, a slab's reads move ahead and spill, on AMD and on Blackwell.
#if NVIDIA_SM && NVIDIA_SM < 100
#define UNROLL_SLAB _Pragma("unroll")
#else
#define UNROLL_SLAB _Pragma("unroll 1")
#endif

// A work-group is 16 x 16 work-items. Each has 2 packs of queries by 2 of references, half a tile apart.
#define SIDE 16
#define HELD (2 * PACK)
#define TILE (SIDE * HELD)
#define DEPTH 8
#define QUEUE (12 * TILE)

// Writes packed[tile][dimension][TILE], with dimensions zero-padded to a multiple of DEPTH. Position p gets
// row first + p * stride % count, whose index goes to `order`. Positions past the end get only `filler`.
KERNEL(TILE, 1)
pack_rows(GLOBAL T* packed, GLOBAL uint* order, GLOBAL const T* rows, ulong first, uint count,
          uint dimensions, uint stride, T filler) {
  const uint slabs = (dimensions + DEPTH - 1) / DEPTH;
  const uint place = group_index() / slabs * TILE + item_index();
  const uint row = (uint)((ulong)place * stride % count);
  const uint corner = group_index() % slabs * DEPTH;
  if (corner == 0) order[place] = place < count ? row : NO_INDEX;
  T values[DEPTH];
  FOR_EACH (i, DEPTH) values[i] = corner + i < dimensions ? rows[(first + row) * dimensions + corner + i] : 0;
  FOR_EACH (i, DEPTH)
    packed[((ulong)group_index() * DEPTH + i) * TILE + item_index()] = place < count ? values[i] : filler;
}

INLINE void add_slab(T sums[HELD][HELD], LOCAL const pack* queries, LOCAL const pack* references) {
  UNROLL_SLAB
  for (uint i = 0; i < DEPTH; ++i) {
    T query[HELD];
    T reference[HELD];
    FOR_EACH (part, 2) {
      unpack(query + part * PACK, queries[(2 * i + part) * SIDE]);
      unpack(reference + part * PACK, references[(2 * i + part) * SIDE]);
    }
    FOR_EACH (q, HELD) {
      T differences[HELD];
      FOR_EACH (r, HELD) differences[r] = query[q] - reference[r];
      FOR_EACH (r, HELD) sums[q][r] = fma(differences[r], differences[r], sums[q][r]);
    }
  }
}

// Sums are never negative, so their bits order as integers, of which recent GPUs compare three at once.
INLINE T least_of(const T* sums) {
#if T_BYTES == 4
  uint least = as_uint(sums[0]);
  FOR_EACH (r, HELD - 1) least = min(least, as_uint(sums[r + 1]));
  return as_float(least);
#else
  return fmin(fmin(sums[0], sums[1]), fmin(sums[2], sums[3]));
#endif
}

// The offset of a work-item's `held`-th query or reference from its first.
INLINE uint offset_of(uint held) { return held / PACK * SIDE * PACK + held % PACK; }

// The lists of one tile of queries, and what a reference must beat to join them.
struct Lists {
  GLOBAL T* distances;
  GLOBAL uint* indices;
  GLOBAL uint* lengths;
  GLOBAL const uint* order;  // from the work-group's first reference
  LOCAL const T* bounds;
  LOCAL const uint* bound_indices;
};

// `pair` is the reference's index within the work-group * TILE + the query's index within the tile.
INLINE void append(struct Lists lists, uint pair, T distance) {
  const uint query = pair % TILE;
  const uint index = lists.order[pair / TILE];
  if (distance == lists.bounds[query] && index >= lists.bound_indices[query]) return;
  const uint slot = atomic_inc(lists.lengths + query);
  if (slot >= ROOM) return;
  lists.distances[query * ROOM + slot] = distance;
  lists.indices[query * ROOM + slot] = index;
}

// Appending takes two round trips to global memory, for which the whole work-group would wait. So pairs wait
// in a queue, while it has room, and are all appended at the end.
INLINE void enqueue(struct Lists lists, LOCAL T* distances, LOCAL uint* pairs, LOCAL uint* queued,
                    const T* sums, T bound, uint first_pair) {
  uint hits = 0;
  FOR_EACH (r, HELD) hits |= sums[r] <= bound ? 1U << r : 0;
  do {
    const uint bit = hits & (0 - hits);
    const uint hit = 31 - clz(bit);
    hits ^= bit;
    // Selecting by `r == hit` compiles to dynamic indexing, which would spill all the sums.
    T sum = 0;
    FOR_EACH (r, HELD) {
      const T candidate = sums[r];
      sum = (bit >> r & 1) != 0 ? candidate : sum;
    }
    const uint slot = atomic_inc(queued);
    if (slot < QUEUE) {
      distances[slot] = sum;
      pairs[slot] = first_pair + offset_of(hit) * TILE;
    } else {
      append(lists, first_pair + offset_of(hit) * TILE, sum);
    }
  } while (hits != 0);
}

// A work-group compares one tile of queries with `span` tiles of references. The first stage keeps all.
WITH_MOST_REGISTERS KERNEL(SIDE* SIDE, 2)
    filter(GLOBAL T* distances, GLOBAL uint* indices, GLOBAL uint* lengths, GLOBAL const T* references,
           GLOBAL const uint* order, GLOBAL const T* queries, uint query_tiles, uint slabs, uint k,
           uint first_tile, uint end_tile, uint span) {
  // A slab of each operand is one pack for each work-item. The slabs are double-buffered.
  LOCAL_ARRAY(pack, staged, 4 * SIDE * SIDE);
  LOCAL_ARRAY(T, bounds, TILE);
  LOCAL_ARRAY(uint, bound_indices, TILE);
  LOCAL_ARRAY(T, queued_distances, QUEUE);
  LOCAL_ARRAY(uint, queued_pairs, QUEUE);
  LOCAL_ARRAY(uint, queued, 1);
  const uint item = item_index();
  const uint first_query = group_index() % query_tiles * TILE;
  const uint begin = first_tile + group_index() / query_tiles * span;
  const uint end = min(begin + span, end_tile);
  // A warp covers 4 x 8, which minimises local memory reads. Results do not depend on the warp size.
  const uint down = item / 64 * 4 + item / 8 % 4;
  const uint across = item / 32 % 2 * 8 + item % 8;
  GLOBAL const pack* query_slabs = (GLOBAL const pack*)(queries + (ulong)first_query * slabs * DEPTH) + item;
  GLOBAL const pack* reference_slab =
      (GLOBAL const pack*)(references + (ulong)begin * TILE * slabs * DEPTH) + item;
  staged[item] = query_slabs[0];
  staged[SIDE * SIDE + item] = *reference_slab;
  if (item < TILE && first_tile != 0) {
    bounds[item] = distances[(first_query + item) * ROOM + k - 1];
    bound_indices[item] = indices[(first_query + item) * ROOM + k - 1];
  }
  if (item == 0) *queued = 0;
  group_barrier();
  const struct Lists lists = {distances + first_query * ROOM,
                              indices + first_query * ROOM,
                              lengths + first_query,
                              order + begin * TILE,
                              bounds,
                              bound_indices};

  uint turn = 0;
  for (uint tile = begin; tile < end; ++tile) {
    T sums[HELD][HELD];
    FOR_EACH (q, HELD)
      FOR_EACH (r, HELD) sums[q][r] = 0;
    for (uint slab = 1; slab <= (ONE_SLAB ? 1 : slabs); ++slab) {
      const bool is_last = ONE_SLAB || slab == slabs;
      if (!is_last || tile + 1 < end) reference_slab += SIDE * SIDE;
      const pack next_queries = query_slabs[is_last ? 0 : slab * SIDE * SIDE];
      const pack next_references = *reference_slab;
      add_slab(sums, staged + (ONE_SLAB ? 0 : turn) + down, staged + turn + SIDE * SIDE + across);
      turn ^= 2 * SIDE * SIDE;
      if (!ONE_SLAB) staged[turn + item] = next_queries;
      staged[turn + SIDE * SIDE + item] = next_references;
      group_barrier();
    }

    const uint place = tile * TILE + across * PACK;
    if (first_tile == 0) {
      FOR_EACH (q, HELD)
        FOR_EACH (part, 2) {
          const uint slot = (first_query + down * PACK + offset_of(q)) * ROOM + place + part * SIDE * PACK;
          *(GLOBAL pack*)(distances + slot) = packed(sums[q] + part * PACK);
        }
      continue;
    }
    T bound[HELD];
    FOR_EACH (part, 2) unpack(bound + part * PACK, ((LOCAL const pack*)bounds)[part * SIDE + down]);
    FOR_EACH (q, HELD) {
      if (least_of(sums[q]) > bound[q]) continue;
      enqueue(lists, queued_distances, queued_pairs, queued, sums[q], bound[q],
              (place - begin * TILE) * TILE + down * PACK + offset_of(q));
    }
  }
  group_barrier();
  for (uint slot = item; slot < min(*queued, (uint)QUEUE); slot += SIDE * SIDE)
    append(lists, queued_pairs[slot], queued_distances[slot]);
}

#include "knn/lists.h"
