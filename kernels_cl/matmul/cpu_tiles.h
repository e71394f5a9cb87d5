// Outer products. A part of blocks.h.
//
// A tile of up to TILE_ROWS rows by VECTORS vectors of sums stays in registers: 24 of AVX-512's 32, or 12 of
// AVX2's 16. Its last vector ends at its last column, overlapping the one before, so edges need no masks.

// One pass over a part of C. Each operand is in place or in a copy.
struct Pass {
  C_SPACE T* c;
  A_SPACE const T* a;
  B_SPACE const T* b;
  ulong c_pitch;
  ulong a_row_step;
  ulong a_k_step;
  ulong b_k_step;
  uint rows;
  uint columns;
  uint depth;
  T alpha;
  T beta;
};

// What a tile prefetches for those after it, a little with each k. Both are in bytes.
struct Ahead {
  ulong address;
  ulong step;
};

// `height` and `vectors` are constants, at least as large as the tile.
INLINE void multiply_tile(const struct Pass tile, struct Ahead ahead, const uint height, const uint vectors) {
  const uint last = vectors == 1 ? 0 : tile.columns - LANES;
  A_SPACE const T* lines[TILE_ROWS];
  vector sums[TILE_ROWS][VECTORS];
  FOR_EACH (i, height) {
    lines[i] = tile.a + smaller(i, tile.rows - 1) * tile.a_row_step;
    FOR_EACH (v, vectors) sums[i][v] = splat(0);
    prefetch_strip(address_of(tile.c + i * tile.c_pitch + (tile.depth < 64 ? 3 * WIDTH : WIDTH) - 1));
  }
  B_SPACE const T* b = tile.b;
  ulong k = 0;
  UNROLL_DEPTH
  do {
    vector across[VECTORS];
    FOR_EACH (v, vectors) across[v] = load_lanes(b + (v + 1 < vectors ? v * LANES : last));
    prefetch_strip(ahead.address);
    FOR_EACH (i, height) {
      const vector factor = splat(lines[i][k]);
      FOR_EACH (v, vectors) sums[i][v] = fused(factor, across[v], sums[i][v]);
    }
    b += tile.b_k_step;
    ahead.address += ahead.step;
    k += tile.a_k_step;
  } while (k != tile.depth * tile.a_k_step);

  FOR_EACH (i, height) {
    if (i >= tile.rows) continue;
    C_SPACE T* c = tile.c + i * tile.c_pitch;
    if (vectors == 1 && tile.columns < LANES) {
      T lanes[LANES];
      store_lanes(sums[i][0], lanes);
      for (uint j = 0; j < tile.columns; ++j) update_sum(c + j, lanes[j], tile.alpha, tile.beta);
      continue;
    }
    // The vectors may overlap, so all are read before any is written.
    FOR_EACH (v, vectors)
      sums[i][v] = updated(c + (v + 1 < vectors ? v * LANES : last), sums[i][v], tile.alpha, tile.beta);
    FOR_EACH (v, vectors) store_lanes(sums[i][v], c + (v + 1 < vectors ? v * LANES : last));
  }
}

// With under eight sums a tile is bound by the latency of a multiply-add, so smaller ones would be no faster.
INLINE void multiply_any_tile(const struct Pass tile, const struct Ahead ahead) {
  const uint vectors = (tile.columns + LANES - 1) / LANES;
  if (vectors == 1) multiply_tile(tile, ahead, TILE_ROWS, 1);
  FOR_EACH (v, VECTORS + 1) {
    if (v < 2 || v != vectors) continue;
    if (tile.rows == 6) {
      multiply_tile(tile, ahead, 6, v);
    } else if (tile.rows == 5) {
      multiply_tile(tile, ahead, 5, v);
    } else {
      multiply_tile(tile, ahead, 4, v);
    }
  }
}

// The last two tiles share their rows, rather than leave one with too few to run at full speed.
INLINE uint tile_height(uint rows_left) {
  return rows_left <= TILE_ROWS ? rows_left : rows_left < 10 ? (rows_left + 1) / 2 : TILE_ROWS;
}

// The next `distance` elements along the rows of an operand that is not k-major, or the start of the next
// pass.
INLINE struct Ahead along_rows(ulong corner, ulong pitch, uint depth, uint position, uint length) {
  const struct Ahead ahead = {
      corner + (position < length ? position : depth * pitch + position - length) * sizeof(T),
      pitch * sizeof(T)};
  return ahead;
}

// Every tile of a pass. The larger operand is read once, in the outer loop, and prefetched. If A is a copy,
// `next_band` is where the next one comes from.
INLINE void multiply_tiles(const struct Pass pass, const struct CpuBlocking blocking,
                           const struct Ahead next_band) {
  const bool streams_b = !blocking.packs_b && pass.columns > pass.rows;
  uint row = 0;
  uint column = 0;
  for (uint index = 0; row < pass.rows && column < pass.columns; ++index) {
    struct Pass tile = pass;
    tile.rows = tile_height(pass.rows - row);
    tile.columns = boundary(column + WIDTH, pass.columns) - column;
    tile.c += row * pass.c_pitch + column;
    tile.a += row * pass.a_row_step;
    tile.b += blocking.packs_b ? strip_offset(column, pass.depth) : column;

    struct Ahead ahead;
    if (streams_b) {
      ahead = along_rows(address_of(pass.b), pass.b_k_step, pass.depth, column + 2 * WIDTH, pass.columns);
    } else if (blocking.copies_a) {
      ahead = next_band;
      ahead.address += smaller(index, BAND_ROWS * sizeof(Input) / LINE_BYTES) * LINE_BYTES;
    } else if (!blocking.a_along_k) {
      ahead = along_rows(address_of(pass.a), pass.a_k_step, pass.depth, row + 2 * LINE_BYTES / sizeof(T),
                         pass.rows);
    } else if (pass.a_row_step == pass.depth) {
      ahead.address = address_of(tile.a + 2 * TILE_ROWS * pass.a_row_step);
      ahead.step = column == 0 ? TILE_ROWS * sizeof(T) : 0;
    } else {
      ahead.address =
          address_of(tile.a + (TILE_ROWS + smaller(column / WIDTH, TILE_ROWS - 1)) * pass.a_row_step);
      ahead.step = sizeof(T);
    }
    multiply_any_tile(tile, ahead);

    if (streams_b) {
      row += tile.rows;
      if (row < pass.rows) continue;
      row = 0;
      column += tile.columns;
    } else {
      column += tile.columns;
      if (column < pass.columns) continue;
      column = 0;
      row += tile.rows;
    }
  }
}
