// A query's k nearest so far, as a max-heap, for OpenCL C and C++.
// The includer provides metric.h and GLOBAL.

// Farther than any reference, even one whose key overflows.
#define NO_INDEX 0x7fffffffffffffff

INLINE bool is_nearer(T key, longlong index, T other_key, longlong other_index) {
  return key < other_key || (key == other_key && index < other_index);
}

INLINE void empty_heap(GLOBAL T* keys, GLOBAL longlong* indices, ulong size) {
  for (ulong i = 0; i < size; ++i) {
    keys[i] = INFINITY;
    indices[i] = NO_INDEX;
  }
}

INLINE void replace_top(GLOBAL T* keys, GLOBAL longlong* indices, ulong size, T key, longlong index) {
  ulong at = 0;
  for (ulong child = 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size && is_nearer(keys[child], indices[child], keys[child + 1], indices[child + 1]))
      ++child;
    if (!is_nearer(key, index, keys[child], indices[child])) break;
    keys[at] = keys[child];
    indices[at] = indices[child];
  }
  keys[at] = key;
  indices[at] = index;
}

INLINE void offer(GLOBAL T* keys, GLOBAL longlong* indices, ulong size, T key, longlong index) {
  if (is_nearer(key, index, keys[0], indices[0])) replace_top(keys, indices, size, key, index);
}

// Sorts the heap, nearest first. If `finished`, the keys become distances or similarities.
INLINE void finish_heap(GLOBAL T* keys, GLOBAL longlong* indices, ulong size, bool finished) {
  while (size-- != 0) {
    const T key = keys[0];
    const longlong index = indices[0];
    replace_top(keys, indices, size, keys[size], indices[size]);
    keys[size] = finished ? result_of(key) : key;
    indices[size] = index;
  }
}
