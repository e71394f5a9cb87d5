// Cuts each query's list back to its k nearest; see gpu.cl.

// A CPU's compiler is very slow on each unrolled copy of a barrier.
#if DEVICE_IS_CPU
#define UNROLL_ON_GPU _Pragma("unroll 1")
#else
#define UNROLL_ON_GPU _Pragma("unroll")
#endif

// One compare-exchange step, with the nearer going to the lower index. Each of `pairs` indices whose bit
// `gap` is 0 is paired with the one that differs from it in the bits of `flip`.
INLINE void order_pairs(LOCAL T* distances, LOCAL uint* indices, uint pairs, uint gap, uint flip) {
#pragma unroll 1
  for (uint pair = item_index(); pair < pairs; pair += SORTERS) {
    const uint low = 2 * pair - (pair & (gap - 1));
    const T low_distance = distances[low];
    const T high_distance = distances[low ^ flip];
    const uint low_index = indices[low];
    const uint high_index = indices[low ^ flip];
    const bool swaps =
        (high_distance < low_distance) | ((high_distance == low_distance) & (high_index < low_index));
    if (!swaps) continue;
    distances[low] = high_distance;
    distances[low ^ flip] = low_distance;
    indices[low] = high_index;
    indices[low ^ flip] = low_index;
  }
  group_barrier();
}

// Brings the KEPT nearest of the first `length` to the front, in order. It is a bitonic sort up to runs of
// KEPT, which from there on merges runs in pairs and drops the farther half.
INLINE void select_nearest(LOCAL T* distances, LOCAL uint* indices, uint length) {
  uint size = length <= KEPT ? KEPT : 1U << (32 - clz(length - 1));
  for (uint i = length + item_index(); i < size; i += SORTERS) {
    distances[i] = INFINITY;
    indices[i] = NO_INDEX;
  }
  group_barrier();
  UNROLL_ON_GPU
  for (uint run = 2; run <= KEPT; run *= 2) {
    order_pairs(distances, indices, size / 2, run / 2, run - 1);
    UNROLL_ON_GPU
    for (uint gap = run / 4; gap != 0; gap /= 2) order_pairs(distances, indices, size / 2, gap, gap);
  }
  for (size /= 2; size >= KEPT; size /= 2) {
    order_pairs(distances, indices, size, size, 2 * size - 1);
    UNROLL_ON_GPU
    for (uint gap = KEPT / 2; gap != 0; gap /= 2) order_pairs(distances, indices, size / 2, gap, gap);
  }
}

INLINE T distance_between(GLOBAL const T* queries, uint query, GLOBAL const T* references, uint place,
                          uint depth) {
  queries += (ulong)(query / TILE * TILE) * depth + query % TILE;
  references += (ulong)(place / TILE * TILE) * depth + place % TILE;
  T sum = 0;
  for (ulong i = 0; i < depth; ++i) {
    const T difference = queries[i * TILE] - references[i * TILE];
    sum = fma(difference, difference, sum);
  }
  return sum;
}

// A work-group for each query, after the stage that covered positions [begin, end).
KERNEL(SORTERS, 1)
keep_nearest(GLOBAL T* distances, GLOBAL uint* indices, GLOBAL uint* lengths, GLOBAL const T* references,
             GLOBAL const uint* order, GLOBAL const T* queries, uint slabs, uint k, uint begin, uint end) {
  LOCAL_ARRAY(T, near_distances, ROOM);
  LOCAL_ARRAY(uint, near_indices, ROOM);
  const uint query = group_index();
  distances += query * ROOM;
  indices += query * ROOM;
  const uint appended = begin == 0 ? end : lengths[query];
  uint length = appended > ROOM ? k : appended;
  for (uint i = item_index(); i < length; i += SORTERS) {
    near_distances[i] = distances[i];
    near_indices[i] = begin == 0 ? order[i] : indices[i];
  }
  uint place = appended > ROOM ? begin : end;
  do {
    const uint more = min((uint)ROOM - length, end - place);
    for (uint i = item_index(); i < more; i += SORTERS) {
      near_distances[k + i] = distance_between(queries, query, references, place + i, slabs * DEPTH);
      near_indices[k + i] = order[place + i];
    }
    select_nearest(near_distances, near_indices, length + more);
    place += more;
  } while (place < end);
  for (uint i = item_index(); i < k; i += SORTERS) {
    distances[i] = near_distances[i];
    indices[i] = near_indices[i];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (item_index() == 0) lengths[query] = k;
}

__kernel void write_results(GLOBAL long* all_indices, GLOBAL T* all_distances, GLOBAL const T* distances,
                            GLOBAL const uint* indices, ulong first_query, uint queries, uint k, int roots) {
  const uint i = (uint)get_global_id(0);
  if (i >= queries * k) return;
  const uint slot = i / k * ROOM + i % k;
  all_indices[first_query * k + i] = indices[slot];
  all_distances[first_query * k + i] = roots != 0 ? sqrt(distances[slot]) : distances[slot];
}
