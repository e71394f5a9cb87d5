// A GPU's tile: 32 words across and BANDS * ROWS rows down, held in registers for up to 32 generations.
//
// A work-item keeps one word of ROWS rows. The valid region shrinks by a cell each generation from every
// side, so the outer words and `halo` rows above and below are read but not written.
#pragma once

#include "common/dialect.h"
#include "life/board.h"

typedef uint Cells;
#define splat(value) (value)
#include "life/logic.h"

#define ACROSS 32
#define TILE_PARAMETERS \
  GLOBAL uint *next, GLOBAL const uint *board, int width, int height, int generations, int halo

struct Place {
  int word;
  int row;  // the work-item's first
};

INLINE struct Place place_of_item(int width, int halo) {
  const int tiles_across = (words_in_row(width) + ACROSS - 3) / (ACROSS - 2);
  const struct Place place = {
      (int)(group_index() % tiles_across * (ACROSS - 2) + item_index() % ACROSS) - 1,
      (int)(group_index() / tiles_across * (BANDS * ROWS - 2 * halo) + item_index() / ACROSS * ROWS) - halo};
  return place;
}

INLINE void load_rows(uint* cells, GLOBAL const uint* board, struct Place place, int width, int height) {
  if (DEAD_EDGES || !WHOLE_WORDS) {
    FOR_EACH (r, ROWS) cells[r] = word_at(board, place.word, place.row + (int)r, width, height, DEAD_EDGES);
    return;
  }
  // With no branches, all the loads are in flight together.
  board += wrapped(place.word, width / 32);
  int row = wrapped(place.row, height);
  FOR_EACH (r, ROWS) {
    cells[r] = board[(ulong)row * (uint)(width / 32)];
    row = row + 1 == height ? 0 : row + 1;
  }
}

INLINE void store_rows(GLOBAL uint* next, const uint* cells, struct Place place, int width, int height,
                       int halo) {
  const uint inside = columns_inside(place.word, width);
  if (item_index() % ACROSS == 0 || item_index() % ACROSS == ACROSS - 1 || inside == 0) return;
  const int above = item_index() / ACROSS * ROWS;
  const int begin = halo - above;
  const int end = min(BANDS * ROWS - halo - above, height - place.row);
  FOR_EACH (r, ROWS) {
    if ((int)r >= begin && (int)r < end)
      next[(ulong)(uint)(place.row + (int)r) * (uint)words_in_row(width) + place.word] = cells[r] & inside;
  }
}

// The cells of one of the work-item's rows that may be alive.
INLINE uint room_for_life(struct Place place, int r, int width, int height) {
  if (!DEAD_EDGES) return ~0U;
  return (uint)(place.row + r) < (uint)height ? columns_inside(place.word, width) : 0;
}
