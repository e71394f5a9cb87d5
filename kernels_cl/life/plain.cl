// The textbook way: count each cell's neighbours, one generation a launch. A work-item does the cells of one
// word.
#include "common/dialect.h"
#include "life/board.h"

INLINE uint cell_at(GLOBAL const uint* board, int x, int y, int width, int height) {
  if (DEAD_EDGES && (x < 0 || x == width || y < 0 || y == height)) return 0;
  x = x < 0 ? width - 1 : x == width ? 0 : x;
  y = y < 0 ? height - 1 : y == height ? 0 : y;
  return board[(ulong)y * words_in_row(width) + x / 32] >> x % 32 & 1;
}

// `generations` is 1, or 0 to copy.
__kernel void advance(GLOBAL uint* next, GLOBAL const uint* board, int width, int height, int generations) {
  const ulong index = get_global_id(0);
  if (index >= (ulong)height * words_in_row(width)) return;
  const int y = (int)(index / words_in_row(width));
  const int first = (int)(index % words_in_row(width)) * 32;
  uint cells = 0;
  for (int x = first; x < min(first + 32, width); ++x) {
    const uint alive = cell_at(board, x, y, width, height);
    uint total = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) total += cell_at(board, x + dx, y + dy, width, height);
    }
    cells |= (generations == 0 ? alive : RULE >> (9 * alive + total - alive) & 1) << (x - first);
  }
  next[index] = cells;
}
