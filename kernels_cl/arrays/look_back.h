// Tells a tile of a scan the total of the tiles before it, in the same launch.
//
// The usual decoupled look-back adds up whatever it finds posted, so its rounding depends on timing. Here the
// posts form a fixed tree with 32 children to a node. A tile posts its own total, the last child of a node
// posts the node's, and a tile's answer is the sum, over the levels, of the earlier siblings on its path. A
// warp reads each level, and no tile waits for a chain longer than the tree is high.
//
// A work-group waits for others, so this is only for NVIDIA's GPUs, which finish every work-group that they
// start. Tiles are handed out by a ticket, so that it waits only for those that have started.
#pragma once

// Each word of a total goes with its own flag in one 64-bit store, so no fence is needed. Posts start as 0.
#define POST_WORDS (sizeof(Total) / 4)
typedef union {
  Total total;
  uint words[POST_WORDS];
} Post;

INLINE void post(GLOBAL volatile ulong* posts, ulong index, Total total) {
  Post bits;
  bits.total = total;
  FOR_EACH (word, POST_WORDS) posts[index * POST_WORDS + word] = 1UL << 32 | bits.words[word];
}

// A row has a post for each of its tiles, and then the higher levels.
INLINE uint level_start(uint level, uint tiles) {
  uint start = 0;
  for (; level != 0; --level, tiles = (tiles + WARP - 1) / WARP) start += tiles;
  return start;
}

// For a whole warp.
INLINE Total earlier_siblings(GLOBAL const volatile ulong* posts, uint level, uint tile, uint tiles) {
  const uint node = tile >> 5 * level;
  const uint lane = item_index() % WARP;
  Post bits;
  bits.total = no_terms();
  if (lane < node % WARP) {
    FOR_EACH (word, POST_WORDS) {
      ulong seen;
      do {
        seen = posts[(ulong)(level_start(level, tiles) + node / WARP * WARP + lane) * POST_WORDS + word];
      } while (seen == 0);
      bits.words[word] = (uint)seen;
    }
  }
  return from_lane(scan_warp(bits.total, WARP), WARP - 1);
}

INLINE Total look_back(GLOBAL volatile ulong* posts, uint tile, uint tiles, Total own,
                       LOCAL Total* of_levels) {
  const uint levels = (32 - clz(tile) + 4) / 5;
  const uint warp = item_index() / WARP;
  if (warp == GROUP / WARP - 1) {
    for (uint level = 0;; ++level) {
      if (item_index() % WARP == 0) post(posts, level_start(level, tiles) + (tile >> 5 * level), own);
      if ((tile >> 5 * level) % WARP != WARP - 1) break;
      own = joined(earlier_siblings(posts, level, tile, tiles), own);
    }
  }
  for (uint level = warp; level < levels; level += GROUP / WARP) {
    const Total siblings = earlier_siblings(posts, level, tile, tiles);
    if (item_index() % WARP == 0) of_levels[level] = siblings;
  }
  group_barrier();
  Total before = no_terms();
  for (uint level = 0; level < levels; ++level) before = joined(of_levels[level], before);
  return before;
}
