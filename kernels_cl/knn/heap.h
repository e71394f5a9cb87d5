// A query's k nearest so far, as a max-heap, for OpenCL C and C++.
// The includer provides T, INLINE and GLOBAL.

// Farther than any reference, even one whose distance overflows.
#define NO_INDEX 0x7fffffffffffffff

INLINE bool is_nearer(T distance, long index, T other_distance, long other_index) {
  return distance < other_distance || (distance == other_distance && index < other_index);
}

INLINE void empty_heap(GLOBAL T* distances, GLOBAL long* indices, ulong size) {
  for (ulong i = 0; i < size; ++i) {
    distances[i] = INFINITY;
    indices[i] = NO_INDEX;
  }
}

INLINE void replace_top(GLOBAL T* distances, GLOBAL long* indices, ulong size, T distance, long index) {
  ulong at = 0;
  for (ulong child = 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size &&
        is_nearer(distances[child], indices[child], distances[child + 1], indices[child + 1]))
      ++child;
    if (!is_nearer(distance, index, distances[child], indices[child])) break;
    distances[at] = distances[child];
    indices[at] = indices[child];
  }
  distances[at] = distance;
  indices[at] = index;
}

INLINE void offer(GLOBAL T* distances, GLOBAL long* indices, ulong size, T distance, long index) {
  if (is_nearer(distance, index, distances[0], indices[0]))
    replace_top(distances, indices, size, distance, index);
}

// Sorts the heap, nearest first. With `roots`, the squares become distances.
INLINE void finish_heap(GLOBAL T* distances, GLOBAL long* indices, ulong size, bool roots) {
  while (size-- != 0) {
    const T distance = distances[0];
    const long index = indices[0];
    replace_top(distances, indices, size, distances[size], indices[size]);
    distances[size] = roots ? sqrt(distance) : distance;
    indices[size] = index;
  }
}
