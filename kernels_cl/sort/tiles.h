// One pass of a radix sort on a GPU, in three kernels: count each tile's digits, scan the counts over the
// tiles, and scatter the keys. No work-group waits for another, so it is safe on any device.
#include "sort/ranking.h"

// counts[digit][tile]. It goes from the last tile to the first, which `scatter` then finds in the cache.
KERNEL(GROUP, 1) count_digits(GLOBAL uint* counts, GLOBAL const T* keys, uint count, uint shift) {
  LOCAL_ARRAY(uint, tally, DIGITS);
  const uint tiles = (uint)get_num_groups(0);
  const uint tile = tiles - 1 - group_index();
  const uint size = min((uint)TILE, count - tile * TILE);
  GLOBAL const Bits* from = bits_of(keys) + tile * TILE + item_index();
  if (item_index() < DIGITS) tally[item_index()] = 0;
  group_barrier();
  if (size == TILE) {
    Bits mine[KEYS];
    FOR_EACH (i, KEYS) mine[i] = from[i * GROUP];
    FOR_EACH (i, KEYS) atomic_inc(tally + digit_of(mine[i], shift));
  } else {
    for (uint i = 0; i + item_index() < size; i += GROUP) atomic_inc(tally + digit_of(from[i], shift));
  }
  group_barrier();
  if (item_index() < DIGITS) counts[item_index() * tiles + tile] = tally[item_index()];
}

// A work-group for each digit scans its counts over the tiles. The totals follow the last digit's.
KERNEL(DIGITS, 1) sum_counts(GLOBAL uint* counts, uint tiles) {
  LOCAL_ARRAY(ulong, room, DIGITS + 16);
  LOCAL_ARRAY(uint, carried, 1);
  GLOBAL uint* row = counts + group_index() * tiles;
  uint sum = 0;
  for (uint corner = 0; corner < tiles; corner += 8 * DIGITS) {
    const uint first = corner + 8 * item_index();
    uint mine[8];
    uint total = 0;
    FOR_EACH (i, 8) mine[i] = first + i < tiles ? row[first + i] : 0;
    FOR_EACH (i, 8) total += mine[i];
    sum += (uint)sum_before(total, room);
    FOR_EACH (i, 8) {
      if (first + i < tiles) row[first + i] = sum;
      sum += mine[i];
    }
    if (item_index() == DIGITS - 1) *carried = sum;
    group_barrier();
    sum = *carried;
  }
  if (item_index() == 0) counts[DIGITS * tiles + group_index()] = sum;
}

// The same for a few tiles, with a work-item for each digit.
KERNEL(DIGITS, 1) sum_few_counts(GLOBAL uint* counts, uint tiles) {
  uint sum = 0;
  for (uint at = item_index() * tiles; at < (item_index() + 1) * tiles; ++at) {
    const uint here = counts[at];
    counts[at] = sum;
    sum += here;
  }
  counts[DIGITS * tiles + item_index()] = sum;
}

// It puts a tile in order in local memory, so that it writes the keys in runs.
KERNEL(GROUP, 1) scatter(PASS_ARRAYS, GLOBAL const uint* counts, uint count, uint shift) {
  LOCAL_ARRAY(Word, staged, TILE);  // until the keys are ranked, it holds the masks
  LOCAL_ARRAY(uint, counters, CREWS * DIGITS);
  LOCAL_ARRAY(uint, moves, DIGITS);
  LOCAL_ARRAY(ulong, room, SCAN_ROOM);
#if INDEXED
  LOCAL_ARRAY(ushort, origins, TILE);
#endif
  const uint tiles = (uint)get_num_groups(0);
  const uint corner = group_index() * TILE;
  const uint size = min((uint)TILE, count - corner);
  Bits mine[KEYS];
  load_keys(mine, bits_of(keys) + corner, size);
  const uint in_earlier_tiles = counts[item_index() % DIGITS * tiles + group_index()];
  const uint in_all_tiles = counts[DIGITS * tiles + item_index() % DIGITS];

  uint ranks[KEYS];
  rank_keys(ranks, mine, KEYS, shift, counters, (LOCAL uint*)staged);
  const uint move = place_digits(counters, count_in_tile(counters), in_all_tiles, room);
  if (item_index() < DIGITS) moves[item_index()] = move + in_earlier_tiles;
  FOR_EACH (i, KEYS) ranks[i] = place_in_tile(ranks[i], counters);
  FOR_EACH (i, KEYS) {
    staged[ranks[i]] = mine[i];
#if INDEXED
    origins[ranks[i]] = (ushort)(first_held(KEYS) + i * CREW);
#endif
  }
  group_barrier();
  FOR_EACH (i, KEYS) {
    const uint at = i * GROUP + item_index();
    const Bits key = (Bits)staged[at];
    const uint place = moves[digit_of(key, shift)] + at;
    if (at < size) bits_of(sorted)[place] = key;
#if INDEXED
    if (at < size) sorted_indices[place] = shift == 0 ? corner + origins[at] : indices[corner + origins[at]];
#endif
  }
}
