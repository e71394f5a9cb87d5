// Counting and copying, which every variant shares.
#include "common/dialect.h"

// A count for each work-group. On a CPU each work-item reads a contiguous run; on a GPU the reads are
// coalesced.
__kernel void count_alive(GLOBAL uint* counts, GLOBAL const uint* board, ulong words) {
  GROUP_SHARED uint total;
  if (item_index() == 0) total = 0;
  group_barrier();
  const ulong items = get_global_size(0);
  const ulong run = (words + items - 1) / items;
  const ulong begin = get_global_id(0) * (DEVICE_IS_CPU ? run : 1);
  const ulong end = DEVICE_IS_CPU ? min(begin + run, words) : words;
  uint count = 0;
#pragma unroll 8
  for (ulong i = begin; i < end; i += DEVICE_IS_CPU ? 1 : items) count += popcount(board[i]);
  atomic_add(&total, count);
  group_barrier();
  if (item_index() == 0) counts[get_group_id(0)] = total;
}

__kernel void copy_words(GLOBAL uint* to, ulong to_offset, GLOBAL const uint* from, ulong from_offset,
                         ulong words) {
  const ulong i = get_global_id(0);
  if (i < words) to[to_offset + i] = from[from_offset + i];
}
