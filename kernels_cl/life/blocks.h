// Up to 32 generations of one block on one CPU core, for OpenCL C and for Highway.
//
// The block is copied with a halo of one word either side and a row for each generation above and below. It
// then ping-pongs between two buffers that stay in the cache, a column of vectors at a time, and loses a row
// at each end every generation. The includer provides board.h, logic.h, LANES, load_cells, store_cells,
// shift_up and shift_down.

#define BLOCK_WORDS 142
#define BLOCK_ROWS 256
#define BLOCK_PITCH (BLOCK_WORDS + 2)
// With a margin, since the vectors at a row's ends read a word past it.
#define BUFFER_WORDS ((BLOCK_ROWS + 2 * 32) * BLOCK_PITCH + 32)

// In whole vectors if there is room for one, of which the last may overlap. A macro serves any address space.
#define COPY_WORDS(to, from, count)                                                                      \
  do {                                                                                                   \
    for (int at = 0; at + LANES < (count); at += LANES) store_cells(load_cells((from) + at), (to) + at); \
    if ((count) >= LANES) store_cells(load_cells((from) + (count) - LANES), (to) + (count) - LANES);     \
    for (int at = 0; (count) < LANES && at < (count); ++at) (to)[at] = (from)[at];                       \
  } while (0)

struct Block {
  int word;
  int row;
  int words;
  int rows;
};

// The blocks cover the rows [first_row, end_row).
INLINE struct Block block_at(int index, int block_words, int block_rows, int width, int first_row,
                             int end_row) {
  const int across = (words_in_row(width) + block_words - 1) / block_words;
  struct Block block = {index % across * block_words, first_row + index / across * block_rows, block_words,
                        block_rows};
  if (block.word + block.words > words_in_row(width)) block.words = words_in_row(width) - block.word;
  if (block.row + block.rows > end_row) block.rows = end_row - block.row;
  return block;
}

INLINE void load_block(uint* to, GLOBAL const uint* board, struct Block block, int halo, int width,
                       int height, bool dead_edges) {
  const int whole = block.words < width / 32 - block.word ? block.words : width / 32 - block.word;
  const int padded = (block.words + 2 + LANES - 1) / LANES * LANES;
  for (int row = block.row - halo; row < block.row + block.rows + halo; ++row, to += BLOCK_PITCH) {
    int i = 0;
    if (!dead_edges || (row >= 0 && row < height)) {
      GLOBAL const uint* from = board + (ulong)wrapped(row, height) * words_in_row(width) + block.word;
      COPY_WORDS(to + 1, from, whole);
      i = whole;
    }
    to[0] = word_at(board, block.word - 1, row, width, height, dead_edges);
    for (; i <= block.words; ++i) to[1 + i] = word_at(board, block.word + i, row, width, height, dead_edges);
    for (; i + 1 < padded; ++i) to[1 + i] = 0;
  }
}

INLINE struct Sum sum_across(const uint* words) {
  const Cells centre = load_cells(words);
  return sum_of(shift_up(centre, 1) | shift_down(load_cells(words - 1), 31), centre,
                shift_down(centre, 1) | shift_up(load_cells(words + 1), 31));
}

INLINE void advance_column(uint* to, const uint* from, int rows, uint rule, Cells inside) {
  struct Sum above = sum_across(from - BLOCK_PITCH);
  struct Sum here = sum_across(from);
  for (int at = 0; at < rows * BLOCK_PITCH; at += BLOCK_PITCH) {
    const struct Sum below = sum_across(from + at + BLOCK_PITCH);
    store_cells(next_cells(rule, above, here, below, load_cells(from + at)) & inside, to + at);
    above = here;
    here = below;
  }
}

// `next` is where the block's first row goes, and `buffers` has 2 * BUFFER_WORDS.
INLINE void advance_block(GLOBAL uint* next, GLOBAL const uint* board, struct Block block, int width,
                          int height, int generations, uint rule, bool dead_edges, uint* buffers) {
  uint inside[BLOCK_PITCH];
  for (int i = 0; i < BLOCK_PITCH; ++i)
    inside[i] = dead_edges ? columns_inside(block.word + i - 1, width) : ~0U;
  uint* from = buffers + 16;
  uint* to = from + BUFFER_WORDS;
  load_block(from, board, block, generations, width, height, dead_edges);

  // The rows of the buffers that may hold live cells. Those outside are empty in both.
  const int rows = block.rows + 2 * generations;
  const int first = dead_edges ? generations - block.row : 0;
  const int last = dead_edges ? first + height : rows;
  for (int i = 0; first > 0 && i < BLOCK_PITCH; ++i) to[(first - 1) * BLOCK_PITCH + i] = 0;
  for (int i = 0; last < rows && i < BLOCK_PITCH; ++i) to[last * BLOCK_PITCH + i] = 0;

  for (int generation = 1; generation <= generations; ++generation) {
    const int begin = generation > first ? generation : first;
    const int end = rows - generation < last ? rows - generation : last;
    // Few enough rows at a time that the next column finds them in the L1 cache.
    for (int row = begin; row < end; row += 32) {
      for (int i = 0; i < block.words + 2; i += LANES) {
        const int at = row * BLOCK_PITCH + i;
        advance_column(to + at, from + at, end - row < 32 ? end - row : 32, rule, load_cells(inside + i));
      }
    }
    uint* const done = to;
    to = from;
    from = done;
  }

  from += generations * BLOCK_PITCH + 1;
  next += block.word;
  for (int row = 0; row < block.rows; ++row, from += BLOCK_PITCH, next += words_in_row(width)) {
    COPY_WORDS(next, from, block.words);
    next[block.words - 1] &= columns_inside(block.word + block.words - 1, width);
  }
}
