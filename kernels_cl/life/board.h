// A board is rows of 32-bit words. Column x is bit x % 32 of word x / 32, and bits past the width are 0.
//
// Tiles see a torus as a plane that repeats it, and dead edges as a plane that is empty outside, so a board
// of any size, even one smaller than a halo, needs no special case. The includer provides INLINE and GLOBAL.

INLINE int words_in_row(int width) { return (width + 31) / 32; }

INLINE int wrapped(int index, int count) {
  if (index >= 0 && index < count) return index;
  const int rest = index % count;
  return rest < 0 ? rest + count : rest;
}

// The bits of a word that are on the board.
INLINE uint columns_inside(int word, int width) {
  if (word < 0 || word >= words_in_row(width)) return 0;
  return word < width / 32 ? ~0U : (1U << width % 32) - 1;
}

// A word of a row that wraps around.
INLINE uint repeating_word(GLOBAL const uint* row, int word, int width) {
  uint cells = 0;
  int column = wrapped(word * 32, width);
  for (int filled = 0; filled < 32;) {
    cells |= row[column / 32] >> column % 32 << filled;
    const int run = 32 - column % 32 < width - column ? 32 - column % 32 : width - column;
    filled += run;
    column = column + run == width ? 0 : column + run;
  }
  return cells;
}

// Any word of the plane.
INLINE uint word_at(GLOBAL const uint* board, int word, int row, int width, int height, bool dead_edges) {
  if (dead_edges && (row < 0 || row >= height || columns_inside(word, width) == 0)) return 0;
  GLOBAL const uint* words = board + (ulong)wrapped(row, height) * words_in_row(width);
  return dead_edges || (word >= 0 && word < width / 32) ? words[word] : repeating_word(words, word, width);
}
