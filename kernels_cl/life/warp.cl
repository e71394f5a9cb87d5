// The tile of tile.h for NVIDIA's GPUs, where a band is a warp. Words pass sideways by shuffles, and only the
// sums of a band's first and last rows go through local memory, with one barrier a generation.
#include "life/tile.h"

INLINE struct Sum sum_across(uint cells) {
  uint before, after, west, east;
  asm volatile("shfl.sync.up.b32 %0, %1, 1, 0, -1;" : "=r"(before) : "r"(cells));
  asm volatile("shfl.sync.down.b32 %0, %1, 1, 31, -1;" : "=r"(after) : "r"(cells));
  asm("shf.l.wrap.b32 %0, %1, %2, 1;" : "=r"(west) : "r"(before), "r"(cells));
  asm("shf.r.wrap.b32 %0, %1, %2, 1;" : "=r"(east) : "r"(cells), "r"(after));
  return sum_of(west, cells, east);
}

INLINE void show(LOCAL ulong* to, struct Sum sum) { *to = upsample(sum.twos, sum.ones); }

INLINE struct Sum seen(ulong both) {
  const struct Sum sum = {(uint)both, (uint)(both >> 32)};
  return sum;
}

// Unlike OpenCL's barrier, this one may be reached from different places by different warps.
INLINE void meet_other_warps() { asm volatile("bar.sync 0, %0;" ::"n"(ACROSS * BANDS) : "memory"); }

#define ITEMS (ACROSS * BANDS)

KERNEL(ITEMS, 1) advance(TILE_PARAMETERS) {
  // Double-buffered, so that a warp may write the next generation's while another still reads this one's.
  LOCAL_ARRAY(ulong, firsts, 2 * ITEMS);
  LOCAL_ARRAY(ulong, lasts, 2 * ITEMS);
  const uint item_above = (item_index() + ITEMS - ACROSS) % ITEMS;
  const uint item_below = (item_index() + ACROSS) % ITEMS;
  const struct Place place = place_of_item(width, halo);
  uint cells[ROWS];
  load_rows(cells, board, place, width, height);

  // A warp in the halo stops once its rows can no longer affect the result.
  const int above = item_index() / ACROSS * ROWS;
  const int needed_for = ROWS < 32 ? min(above + ROWS, BANDS * ROWS - above) : generations;

#pragma unroll 2
  for (int generation = 0; generation < min(generations, needed_for); ++generation) {
    const uint turn = generation % 2 * ITEMS;
    struct Sum sums[ROWS];
    sums[0] = sum_across(cells[0]);
    sums[ROWS - 1] = sum_across(cells[ROWS - 1]);
    show(firsts + turn + item_index(), sums[0]);
    show(lasts + turn + item_index(), sums[ROWS - 1]);
    sums[1] = sum_across(cells[1]);
    FOR_EACH (r, ROWS - 2) {
      if (r + 2 < ROWS - 1) sums[r + 2] = sum_across(cells[r + 2]);
      cells[r + 1] = next_cells(RULE, sums[r], sums[r + 1], sums[r + 2], cells[r + 1]);
    }
    meet_other_warps();
    cells[0] = next_cells(RULE, seen(lasts[turn + item_above]), sums[0], sums[1], cells[0]);
    cells[ROWS - 1] =
        next_cells(RULE, sums[ROWS - 2], sums[ROWS - 1], seen(firsts[turn + item_below]), cells[ROWS - 1]);
    FOR_EACH (r, ROWS) cells[r] &= room_for_life(place, r, width, height);
  }
  for (int generation = needed_for; generation < generations; ++generation) meet_other_warps();
  store_rows(next, cells, place, width, height, halo);
}
