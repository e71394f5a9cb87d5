// Selects the least (key, index) pairs in local memory, with a work-group of SORTERS. The host defines KEPT
// if their number is known as it builds.
#pragma once

#define NO_INDEX 0xffffffffU

INLINE bool precedes(T key, uint index, T other_key, uint other_index) {
  return (key < other_key) | ((key == other_key) & (index < other_index));
}

// A CPU's compiler is very slow on each unrolled copy of a barrier.
#if DEVICE_IS_CPU || !defined(KEPT)
#define UNROLL_STEPS _Pragma("unroll 1")
#else
#define UNROLL_STEPS _Pragma("unroll")
#endif

// One compare-exchange step, with the nearer going to the lower index. Each of `pairs` indices whose bit
// `gap` is 0 is paired with the one that differs from it in the bits of `flip`.
INLINE void order_pairs(LOCAL T* keys, LOCAL uint* indices, uint pairs, uint gap, uint flip) {
#pragma unroll 1
  for (uint pair = item_index(); pair < pairs; pair += SORTERS) {
    const uint low = 2 * pair - (pair & (gap - 1));
    const T low_key = keys[low];
    const T high_key = keys[low ^ flip];
    const uint low_index = indices[low];
    const uint high_index = indices[low ^ flip];
    if (!precedes(high_key, high_index, low_key, low_index)) continue;
    keys[low] = high_key;
    keys[low ^ flip] = low_key;
    indices[low] = high_index;
    indices[low ^ flip] = low_index;
  }
  group_barrier();
}

// Brings the `kept` nearest of the first `length` to the front, in order. It is a bitonic sort up to runs of
// `kept`, a power of two, which from there on merges runs in pairs and drops the farther half.
INLINE void select_nearest(LOCAL T* keys, LOCAL uint* indices, uint length, const uint kept) {
  uint size = length <= kept ? kept : 1U << (32 - clz(length - 1));
  for (uint i = length + item_index(); i < size; i += SORTERS) {
    keys[i] = INFINITY;
    indices[i] = NO_INDEX;
  }
  group_barrier();
  UNROLL_STEPS
  for (uint run = 2; run <= kept; run *= 2) {
    order_pairs(keys, indices, size / 2, run / 2, run - 1);
    UNROLL_STEPS
    for (uint gap = run / 4; gap != 0; gap /= 2) order_pairs(keys, indices, size / 2, gap, gap);
  }
  for (size /= 2; size >= kept; size /= 2) {
    order_pairs(keys, indices, size, size, 2 * size - 1);
    UNROLL_STEPS
    for (uint gap = kept / 2; gap != 0; gap /= 2) order_pairs(keys, indices, size / 2, gap, gap);
  }
}
