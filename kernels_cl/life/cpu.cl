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

KERNEL(1, 1)
advance(GLOBAL uint* next, GLOBAL const uint* board, int width, int height, int generations, int block_words,
        int block_rows) {
  uint buffers[2 * BUFFER_WORDS] __attribute__((aligned(64)));
  advance_block(next, board, block_at(group_index(), block_words, block_rows, width, height), width, height,
                generations, RULE, DEAD_EDGES, buffers);
}
