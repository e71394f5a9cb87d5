// Cuts each query's list back to its k nearest; see gpu.cl.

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
    select_nearest(near_distances, near_indices, length + more, KEPT);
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
                            GLOBAL const uint* indices, ulong first_query, uint queries, uint k,
                            int finished) {
  const uint i = (uint)get_global_id(0);
  if (i >= queries * k) return;
  const uint slot = i / k * ROOM + i % k;
  all_indices[first_query * k + i] = indices[slot];
  all_distances[first_query * k + i] = finished != 0 ? sqrt(distances[slot]) : distances[slot];
}
