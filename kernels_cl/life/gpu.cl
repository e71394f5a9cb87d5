// The tile of tile.h for any GPU: work-items exchange rows through local memory.
#include "common/registers.h"
#include "life/tile.h"

INLINE struct Sum sum_across(LOCAL const uint* word) {
  const uint west = (uint)(upsample(word[0], word[-1]) >> 31);
  const uint east = (uint)(upsample(word[1], word[0]) >> 1);
  return sum_of(west, word[0], east);
}

WITH_MOST_REGISTERS KERNEL(ACROSS* BANDS, 1) advance(TILE_PARAMETERS) {
  // The padding only feeds halo cells, which are discarded.
  LOCAL_ARRAY(uint, shown, (BANDS * ROWS + 2) * ACROSS + 2);
  if (item_index() <= ACROSS) shown[item_index()] = shown[(BANDS * ROWS + 1) * ACROSS + 1 + item_index()] = 0;
  LOCAL uint* mine = shown + 1 + (item_index() / ACROSS * ROWS + 1) * ACROSS + item_index() % ACROSS;
  const struct Place place = place_of_item(width, halo);
  uint cells[ROWS];
  load_rows(cells, board, place, width, height);

  for (int generation = 0; generation < generations; ++generation) {
    FOR_EACH (r, ROWS) mine[r * ACROSS] = cells[r];
    group_barrier();
    struct Sum above = sum_across(mine - ACROSS);
    struct Sum here = sum_across(mine);
    FOR_EACH (r, ROWS) {
      const struct Sum below = sum_across(mine + (r + 1) * ACROSS);
      cells[r] = next_cells(RULE, above, here, below, cells[r]) & room_for_life(place, r, width, height);
      above = here;
      here = below;
    }
    group_barrier();
  }
  store_rows(next, cells, place, width, height, halo);
}
