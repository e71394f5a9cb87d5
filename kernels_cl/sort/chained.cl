// A radix sort that reads the keys once for each pass, by a scan with decoupled look-back: Adinets and
// Merrill's Onesweep. One kernel counts the digits of all passes. In a pass, a tile posts its own counts,
// adds up those that earlier tiles posted, and posts the sums, at which later tiles can stop looking.
//
// A work-group waits for others, so this is only for NVIDIA's GPUs, which finish every work-group that they
// start. Tiles are handed out by a ticket, so that it waits only for those that have started.
#define CREW_IS_WARP 1
#include "sort/ranking.h"

#define PASSES T_BYTES
// The board, which starts as zeros: totals[pass][digit], the next ticket, the number of finished tickets, and
// posts[tile][digit].
#define TICKET_AT (PASSES * DIGITS)
#define FINISHED_AT (TICKET_AT + DIGITS / 2)
#define POSTS_AT (TICKET_AT + DIGITS)

// A post is a count, under two bits that go up by one when it is the tile's own and again when it is the sum.
// They wrap round, so what one pass leaves is not yet posted for the next.
#define COUNT_BITS 30
#define COUNT_MASK ((1U << COUNT_BITS) - 1)
#define OWN 1
#define SUMMED 2
// Posts that are read at once, since each read is a round trip to the L2 cache.
#define LOOK_AHEAD 4

KERNEL(DIGITS, 1) clear_board(GLOBAL uint* board) { board[get_global_id(0)] = 0; }

INLINE void tally_key(LOCAL uint* tally, Bits key) {
  FOR_EACH (pass, PASSES) atomic_inc(tally + pass * DIGITS + digit_of(key, 8 * pass));
}

KERNEL(DIGITS, 1) count_all_digits(GLOBAL uint* board, GLOBAL const T* keys, uint count) {
  LOCAL_ARRAY(uint, tally, PASSES * DIGITS);
  FOR_EACH (pass, PASSES) tally[pass * DIGITS + item_index()] = 0;
  group_barrier();
  const uint vectors = count / PACK;
#pragma unroll 4
  for (uint at = (uint)get_global_id(0); at < vectors; at += (uint)get_global_size(0)) {
    const ulong2 bits = ((GLOBAL const ulong2*)keys)[at];
    FOR_EACH (i, PACK)
      tally_key(tally, (Bits)((i < PACK / 2 ? bits.x : bits.y) >> 8 * T_BYTES * (i % (PACK / 2))));
  }
  if (get_global_id(0) < count % PACK) tally_key(tally, bits_of(keys)[vectors * PACK + item_index()]);
  group_barrier();
  FOR_EACH (pass, PASSES)
    atomic_add(board + pass * DIGITS + item_index(), tally[pass * DIGITS + item_index()]);
}

INLINE uint posted(uint count, uint stage, uint pass) { return (2 * pass + stage) << COUNT_BITS | count; }

// How many keys of one digit the tiles before this one have. `posts` is that digit's, for the first tile.
INLINE uint look_back(GLOBAL const volatile uint* posts, uint tile, uint pass) {
  uint sum = 0;
  for (int nearest = (int)tile - 1; nearest >= 0;) {
    uint seen[LOOK_AHEAD];
    FOR_EACH (i, LOOK_AHEAD) seen[i] = posts[max(nearest - (int)i, 0) * DIGITS];
    FOR_EACH (i, LOOK_AHEAD) {
      const uint stage = (seen[i] - posted(0, 0, pass)) >> COUNT_BITS;
      if (stage == 0) break;
      sum += seen[i] & COUNT_MASK;
      if (stage == SUMMED || --nearest < 0) return sum;
    }
  }
  return sum;
}

INLINE void device_fence() { asm volatile("membar.gl;" ::: "memory"); }

// Tickets count through the tiles of one pass after another. A launch is one pass, or if `all_passes` is set
// all of them, which saves launches and costs each tile two fences. Passes alternate between the spare arrays
// and the sorted ones. Indices are 32 bits wide until the last pass writes them.
KERNEL(GROUP, 1)
scatter(GLOBAL T* sorted, GLOBAL T* spare, GLOBAL const T* keys, GLOBAL long* sorted_indices,
        GLOBAL uint* spare_indices, GLOBAL uint* board, uint count, int all_passes) {
  LOCAL_ARRAY(Word, staged, TILE);  // until the keys are ranked, it holds the masks
  LOCAL_ARRAY(uint, counters, CREWS * DIGITS);
  LOCAL_ARRAY(uint, moves, DIGITS);
  LOCAL_ARRAY(ulong, room, SCAN_ROOM);
  LOCAL_ARRAY(uint, ticket, 1);
#if INDEXED
  LOCAL_ARRAY(uint, staged_indices, TILE);
#endif
  const uint tiles = (count + TILE - 1) / TILE;
  if (item_index() == 0) {
    *ticket = atomic_inc(board + TICKET_AT);
    if (all_passes) {
      while (*(GLOBAL const volatile uint*)(board + FINISHED_AT) < *ticket / tiles * tiles) continue;
      device_fence();
    }
  }
  group_barrier();
  const uint pass = *ticket / tiles;
  const uint tile = *ticket - pass * tiles;
  const uint corner = tile * TILE;
  const uint size = min((uint)TILE, count - corner);
  const uint shift = 8 * pass;
  const bool fills_spare = (PASSES - pass) % 2 == 0;
  Bits mine[KEYS];
  load_keys(mine, (pass == 0 ? bits_of(keys) : bits_of(fills_spare ? sorted : spare)) + corner, size);
  const uint in_all_tiles = board[pass * DIGITS + item_index() % DIGITS];

  uint ranks[KEYS];
  rank_keys(ranks, mine, KEYS, shift, counters, (LOCAL uint*)staged);
  GLOBAL volatile uint* posts = board + POSTS_AT + item_index();
  const uint in_tile = count_in_tile(counters);
  if (item_index() < DIGITS) posts[tile * DIGITS] = posted(in_tile, OWN, pass);
#if INDEXED
  uint my_indices[KEYS];
  FOR_EACH (i, KEYS) my_indices[i] = corner + first_held(KEYS) + i * CREW;
  GLOBAL const uint* indices = fills_spare ? (GLOBAL uint*)sorted_indices : spare_indices;
  if (pass != 0)
    FOR_EACH (i, KEYS) my_indices[i] = indices[min(my_indices[i], count - 1)];
#endif
  const uint move = place_digits(counters, in_tile, in_all_tiles, room);
  FOR_EACH (i, KEYS) ranks[i] = place_in_tile(ranks[i], counters);
  FOR_EACH (i, KEYS) staged[ranks[i]] = mine[i];
#if INDEXED
  FOR_EACH (i, KEYS) staged_indices[ranks[i]] = my_indices[i];
#endif
  if (item_index() < DIGITS) {
    const uint in_earlier_tiles = look_back(posts, tile, pass);
    posts[tile * DIGITS] = posted(in_earlier_tiles + in_tile, SUMMED, pass);
    moves[item_index()] = move + in_earlier_tiles;
  }
  group_barrier();
  GLOBAL Bits* to = bits_of(fills_spare ? spare : sorted);
  uint places[KEYS];
  FOR_EACH (i, KEYS) {
    const uint at = i * GROUP + item_index();
    const Bits key = (Bits)staged[at];
    places[i] = moves[digit_of(key, shift)] + at;
    if (at < size) to[places[i]] = key;
  }
#if INDEXED
  FOR_EACH (i, KEYS) my_indices[i] = staged_indices[i * GROUP + item_index()];
  if (pass + 1 < PASSES) {
    GLOBAL uint* narrow = fills_spare ? spare_indices : (GLOBAL uint*)sorted_indices;
    FOR_EACH (i, KEYS) {
      if (i * GROUP + item_index() < size) narrow[places[i]] = my_indices[i];
    }
  } else {
    FOR_EACH (i, KEYS) {
      if (i * GROUP + item_index() < size) sorted_indices[places[i]] = my_indices[i];
    }
  }
#endif
  if (!all_passes) return;
  group_barrier();
  if (item_index() != 0) return;
  device_fence();
  atomic_inc(board + FINISHED_AT);
}
