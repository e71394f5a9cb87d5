// One pass of a radix sort on a GPU, in three kernels: count each tile's digits, scan the counts over the
// tiles, and scatter the keys. No work-group waits for another, so it is safe on any device.
//
// A work-group ranks its tile in crews of 32 work-items (warps, where the device has them), each with
// counters of its own, and puts the keys in order in local memory, so that it writes them in runs. The
// includer provides crew_barrier, peers_with, NEEDS_MASKS and CREW_IS_WARP.

#define CREW 32
#define CREWS (GROUP / CREW)
#define TILE (GROUP * KEYS)

// A key in local memory fills at least a word, which leaves room for the masks.
#if T_BYTES == 8
typedef ulong Staged;
#else
typedef uint Staged;
#endif

// An exclusive scan of `value` over the first DIGITS work-items. The whole work-group calls it. `room` has
// DIGITS + 16 elements.
INLINE ulong sum_before(ulong value, LOCAL ulong* room) {
  const uint item = item_index();
#if !CREW_IS_WARP
  if (item < DIGITS) room[item] = value;
  group_barrier();
  ulong sum = 0;
  for (uint i = item / 16 * 16; i < item && item < DIGITS; ++i) sum += room[i];
  if (item % 16 == 15 && item < DIGITS) room[DIGITS + item / 16] = sum + value;
  group_barrier();
  for (uint i = 0; i < item / 16 && item < DIGITS; ++i) sum += room[DIGITS + i];
  return sum;
#else
  ulong sum = sum_up_to_lane(value);
  if (item % CREW == CREW - 1) room[item / CREW] = sum;
  group_barrier();
  FOR_EACH (crew, DIGITS / CREW - 1) sum += crew < item / CREW ? room[crew] : 0;
  return sum - value;
#endif
}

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

// How many of the crew's earlier keys have this digit.
INLINE uint rank_in_crew(uint digit, LOCAL uint* counters, LOCAL uint* masks) {
  const uint peers = peers_with(digit, masks);
  const uint rank = counters[digit] + popcount(peers & ((1U << item_index() % CREW) - 1));
  crew_barrier();
  if (peers >> item_index() % CREW == 1) {
    counters[digit] = rank + 1;
    if (NEEDS_MASKS) masks[digit] = 0;
  }
  crew_barrier();
  return rank;
}

// Turns each crew's counts into its first offset in the sorted tile, and finds how far each digit's keys move
// from there to the whole array.
INLINE void place_digits(LOCAL uint* counters, LOCAL uint* moves, uint in_earlier_tiles, uint in_all_tiles,
                         LOCAL ulong* room) {
  const uint digit = item_index();
  uint in_tile = 0;
  if (digit < DIGITS)
    FOR_EACH (crew, CREWS) in_tile += counters[crew * DIGITS + digit];
  const ulong before = sum_before(upsample(in_all_tiles, in_tile), room);
  if (digit >= DIGITS) return;
  uint place = (uint)before;
  moves[digit] = (uint)(before >> 32) + in_earlier_tiles - place;
  FOR_EACH (crew, CREWS) {
    const uint here = counters[crew * DIGITS + digit];
    counters[crew * DIGITS + digit] = place;
    place += here;
  }
}

KERNEL(GROUP, 1) scatter(PASS_ARRAYS, GLOBAL const uint* counts, uint count, uint shift) {
  LOCAL_ARRAY(Staged, staged, TILE);  // until the keys are ranked, it holds the masks
  LOCAL_ARRAY(uint, counters, CREWS * DIGITS);
  LOCAL_ARRAY(uint, moves, DIGITS);
  LOCAL_ARRAY(ulong, room, CREW_IS_WARP ? CREWS : DIGITS + 16);
#if INDEXED
  LOCAL_ARRAY(ushort, origins, TILE);
#endif
  const uint tiles = (uint)get_num_groups(0);
  const uint corner = group_index() * TILE;
  const uint size = min((uint)TILE, count - corner);
  const uint first = item_index() / CREW * CREW * KEYS + item_index() % CREW;
  LOCAL uint* crew_counters = counters + item_index() / CREW * DIGITS;
  LOCAL uint* crew_masks = (LOCAL uint*)staged + item_index() / CREW * DIGITS;

  // The last tile is padded with keys that sort after all the real ones.
  GLOBAL const Bits* from = bits_of(keys) + corner + first;
  Bits mine[KEYS];
  if (size == TILE) {
    FOR_EACH (i, KEYS) mine[i] = from[i * CREW];
  } else {
    FOR_EACH (i, KEYS) mine[i] = first + i * CREW < size ? from[i * CREW] : last_key();
  }
  const uint in_earlier_tiles = counts[item_index() % DIGITS * tiles + group_index()];
  const uint in_all_tiles = counts[DIGITS * tiles + item_index() % DIGITS];

  FOR_EACH (i, DIGITS / CREW) {
    crew_counters[i * CREW + item_index() % CREW] = 0;
    if (NEEDS_MASKS) crew_masks[i * CREW + item_index() % CREW] = 0;
  }
  crew_barrier();
  uint ranks[KEYS];
  FOR_EACH (i, KEYS) ranks[i] = rank_in_crew(digit_of(mine[i], shift), crew_counters, crew_masks);
  group_barrier();
  place_digits(counters, moves, in_earlier_tiles, in_all_tiles, room);
  group_barrier();

  FOR_EACH (i, KEYS) ranks[i] += crew_counters[digit_of(mine[i], shift)];
  FOR_EACH (i, KEYS) {
    staged[ranks[i]] = mine[i];
#if INDEXED
    origins[ranks[i]] = (ushort)(first + i * CREW);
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
