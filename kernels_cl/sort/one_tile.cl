// A whole radix sort in one work-group, for keys that fit a tile. The host defines CREW_IS_WARP.
#include "common/registers.h"
#include "sort/ranking.h"

WITH_MOST_REGISTERS KERNEL(GROUP, 1)
    sort_tile(GLOBAL T* sorted, GLOBAL const T* keys, GLOBAL long* sorted_indices, uint count) {
  LOCAL_ARRAY(Word, staged, TILE);  // until the keys are ranked, it holds the masks
  LOCAL_ARRAY(uint, counters, CREWS * DIGITS);
  LOCAL_ARRAY(ulong, room, SCAN_ROOM);
  LOCAL_ARRAY(ushort, staged_indices, INDEXED ? TILE : 1);
  // Warps share out the keys that there are, so that few take little time. Emulated crews would then have
  // barriers under a condition, which compilers for CPUs handle badly.
  const uint held = CREW_IS_WARP ? (count + GROUP - 1) / GROUP : KEYS;
  const uint first = first_held(held);
  Bits mine[KEYS];
  uint indices[KEYS];
  FOR_EACH (i, KEYS) {
    indices[i] = first + i * CREW;
    mine[i] = i < held && indices[i] < count ? bits_of(keys)[indices[i]] : last_key();
  }
#pragma unroll 1
  for (uint shift = 0; shift < 8 * T_BYTES; shift += 8) {
    uint ranks[KEYS];
    rank_keys(ranks, mine, held, shift, counters, (LOCAL uint*)staged);
    place_digits(counters, count_in_tile(counters), 0, room);
    FOR_EACH (i, KEYS) {
      if (i >= held) continue;
      const uint place = place_in_tile(ranks[i], counters);
      staged[place] = mine[i];
      if (INDEXED) staged_indices[place] = (ushort)indices[i];
    }
    group_barrier();
    FOR_EACH (i, KEYS) {
      if (i >= held) continue;
      mine[i] = (Bits)staged[first + i * CREW];
      if (INDEXED) indices[i] = staged_indices[first + i * CREW];
    }
    if (NEEDS_MASKS) group_barrier();
  }
  FOR_EACH (i, KEYS) {
    if (i >= held || first + i * CREW >= count) continue;
    bits_of(sorted)[first + i * CREW] = mine[i];
    if (INDEXED) sorted_indices[first + i * CREW] = indices[i];
  }
}
