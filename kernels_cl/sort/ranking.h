// Ranks a tile of GROUP * KEYS keys by one digit, for the radix sorts on GPUs.
//
// A work-group works in crews of 32 work-items, each with counters of its own. Where the includer sets
// CREW_IS_WARP a crew is one of NVIDIA's warps, and elsewhere it is emulated with work-group barriers.
#pragma once

#include "sort/pass.h"

#define CREW 32
#define CREWS (GROUP / CREW)
#define TILE (GROUP * KEYS)

#if CREW_IS_WARP

#define NEEDS_MASKS (!VOTES)

INLINE void crew_barrier() { asm volatile("bar.warp.sync -1;" ::: "memory"); }

// A bit for each lane that has this digit. A ballot on each bit is faster than the match instruction, whose
// time grows with the number of different digits.
INLINE uint peers_with(uint digit, LOCAL uint* masks) {
#if VOTES
  uint peers = ~0U;
  FOR_EACH (bit, 8) {
    uint alike;
    asm volatile(
        "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, -1; "
        "@!set not.b32 %0, %0; }"
        : "=r"(alike)
        : "r"(digit), "r"(1U << bit));
    peers &= alike;
  }
  return peers;
#else
  atomic_or(masks + digit, 1U << item_index() % 32);
  crew_barrier();
  return masks[digit];
#endif
}

// Two sums at once, one in each half.
INLINE ulong sum_up_to_lane(ulong value) {
  uint halves[2] = {(uint)value, (uint)(value >> 32)};
  FOR_EACH (step, 5) {
    FOR_EACH (i, 2) {
      asm volatile(
          "{ .reg .pred valid; .reg .u32 other; shfl.sync.up.b32 other|valid, %0, %1, 0, -1; "
          "@valid add.u32 %0, %0, other; }"
          : "+r"(halves[i])
          : "r"(1U << step));
    }
  }
  return upsample(halves[1], halves[0]);
}

#else

#define NEEDS_MASKS 1
#define crew_barrier group_barrier

// A bit for each of the crew's work-items that has this digit.
INLINE uint peers_with(uint digit, LOCAL uint* masks) {
  atomic_or(masks + digit, 1U << item_index() % 32);
  crew_barrier();
  return masks[digit];
}

#endif

#define SCAN_ROOM (CREW_IS_WARP ? CREWS : DIGITS + 16)

// An exclusive scan of `value` over the first DIGITS work-items. The whole work-group calls it. `room` has
// SCAN_ROOM elements.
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

// A crew has a run of the tile, of which each work-item holds every 32nd key: `held` in all, from this one.
INLINE uint first_held(uint held) { return item_index() / CREW * CREW * held + item_index() % CREW; }

// A tile is padded with keys that sort after all the real ones.
INLINE void load_keys(Bits* mine, GLOBAL const Bits* tile, uint size) {
  const uint first = first_held(KEYS);
  if (size == TILE) {
    FOR_EACH (i, KEYS) mine[i] = tile[first + i * CREW];
  } else {
    FOR_EACH (i, KEYS) mine[i] = first + i * CREW < size ? tile[first + i * CREW] : last_key();
  }
}

// Ranks the first `held` of each work-item's keys among those of its crew with the same digit, and leaves
// counters[crew][digit]. `masks` is scratch of the same size. A rank carries its digit in its top byte, since
// a register more for each key would leave room for fewer work-groups.
INLINE void rank_keys(uint* ranks, const Bits* mine, uint held, uint shift, LOCAL uint* counters,
                      LOCAL uint* masks) {
  counters += item_index() / CREW * DIGITS;
  masks += item_index() / CREW * DIGITS;
  FOR_EACH (i, DIGITS / CREW) {
    counters[i * CREW + item_index() % CREW] = 0;
    if (NEEDS_MASKS) masks[i * CREW + item_index() % CREW] = 0;
  }
  crew_barrier();
  FOR_EACH (i, KEYS) {
    const uint digit = digit_of(mine[i], shift);
    if (i < held) ranks[i] = rank_in_crew(digit, counters, masks) + (digit << 24);
  }
  group_barrier();
}

// From here on, each of the first DIGITS work-items looks after one digit.
INLINE uint count_in_tile(LOCAL const uint* counters) {
  uint count = 0;
  if (item_index() < DIGITS)
    FOR_EACH (crew, CREWS) count += counters[crew * DIGITS + item_index()];
  return count;
}

// Turns each crew's counts into its first places in the sorted tile. Returns how far the digit's keys would
// move from there to the whole array, if earlier tiles had none.
INLINE uint place_digits(LOCAL uint* counters, uint in_tile, uint in_all_tiles, LOCAL ulong* room) {
  const ulong before = sum_before(upsample(in_all_tiles, in_tile), room);
  uint place = (uint)before;
  if (item_index() < DIGITS) {
    FOR_EACH (crew, CREWS) {
      const uint here = counters[crew * DIGITS + item_index()];
      counters[crew * DIGITS + item_index()] = place;
      place += here;
    }
  }
  group_barrier();
  return (uint)(before >> 32) - (uint)before;
}

INLINE uint place_in_tile(uint rank, LOCAL const uint* counters) {
  return counters[item_index() / CREW * DIGITS + (rank >> 24)] + rank % (1 << 24);
}
