// Each work-item is a CPU thread that advances one block; see blocks.h.
#include "common/dialect.h"
#include "life/board.h"

typedef vector Cells;
#define splat(value) ((Cells)(value))
#define load_cells(from) load_vector(0, from)
#define store_cells(cells, to) store_vector(cells, 0, to)
#define shift_up(cells, bits) ((cells) << (bits))
#define shift_down(cells, bits) ((cells) >> (bits))
#include "life/logic.h"

// After logic.h, which it uses.
#include "life/blocks.h"

// `next` holds only the rows [first_row, end_row).
KERNEL(1, 1)
advance(GLOBAL uint* next, GLOBAL const uint* board, int width, int height, int generations, int block_words,
        int block_rows, int first_row, int end_row) {
  uint buffers[2 * BUFFER_WORDS] __attribute__((aligned(64)));
  const struct Block block = block_at(group_index(), block_words, block_rows, width, first_row, end_row);
  next += (ulong)(block.row - first_row) * words_in_row(width);
  advance_block(next, board, block, width, height, generations, RULE, DEAD_EDGES, buffers);
}
