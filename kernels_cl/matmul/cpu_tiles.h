// Outer products. A part of blocks.h.
//
// A tile of up to TILE_ROWS rows by VECTORS vectors of sums stays in registers: 24 of AVX-512's 32, or 12 of
// AVX2's 16.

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

// Lines of an operand that are still to be prefetched. Sizes are in bytes.
struct Region {
  ulong address;
  ulong pitch;
  uint length;
  uint lines;
};

INLINE struct Region prefetch_lines(struct Region region, uint most) {
  for (; most != 0 && region.lines != 0; --most, --region.lines, region.address += region.pitch) {
    for (uint offset = 0; offset < region.length + LINE_BYTES; offset += LINE_BYTES)
      prefetch_line(region.address + smaller(offset, region.length - 1));
  }
  return region;
}

// A tile's shape in registers. It is a constant, and at least as large as the tile, whose last row repeats.
struct Registers {
  uint rows;
  uint vectors;
  bool holds_ends;  // for a tile under a vector wide
};

#define FOR_ROWS(i, shape) FOR_FIRST (i, (shape).rows, NARROW_TILE_ROWS)
#define FOR_VECTORS(v, shape) FOR_FIRST (v, (shape).vectors, VECTORS)

INLINE uint column_of(uint v, uint columns, const struct Registers shape) {
  return v + 1 < shape.vectors || shape.vectors == 1 ? v * LANES : columns - LANES;
}

// Rows may repeat and vectors overlap, so all are read before any is written.
INLINE void update_tile(const struct Pass tile, vector (*sums)[VECTORS], const struct Registers shape) {
  C_SPACE T* lines[NARROW_TILE_ROWS];
  FOR_ROWS (i, shape) lines[i] = tile.c + smaller(i, tile.rows - 1) * tile.c_pitch;
  if (shape.holds_ends && tile.columns < HALF_VECTOR) {
    T lanes[NARROW_TILE_ROWS * LANES];
    FOR_ROWS (i, shape) store_lanes(sums[i][0], lanes + i * LANES);
    for (uint j = 0; j < tile.columns; ++j) {
      for (uint i = 0; i < tile.rows; ++i)
        update_sum(tile.c + i * tile.c_pitch + j, lanes[i * LANES + j], tile.alpha, tile.beta);
    }
    return;
  }
  if (tile.alpha != 1) {
    FOR_ROWS (i, shape)
      FOR_VECTORS (v, shape) sums[i][v] = splat(tile.alpha) * sums[i][v];
  }
  if (tile.beta != 0) {
    FOR_ROWS (i, shape) {
      FOR_VECTORS (v, shape) {
        const vector old = shape.holds_ends ? load_ends(lines[i], tile.columns)
                                            : load_lanes(lines[i] + column_of(v, tile.columns, shape));
        sums[i][v] = fused(splat(tile.beta), old, sums[i][v]);
      }
    }
  }
  FOR_ROWS (i, shape) {
    if (shape.holds_ends) {
      store_ends(sums[i][0], lines[i], tile.columns);
    } else {
      FOR_VECTORS (v, shape) store_lanes(sums[i][v], lines[i] + column_of(v, tile.columns, shape));
    }
  }
}

INLINE void multiply_tile(const struct Pass tile, struct Ahead ahead, const uint rows, const uint vectors,
                          const bool holds_ends) {
  const struct Registers shape = {rows, vectors, holds_ends};
  const uint span = tile.columns < HALF_VECTOR ? HALF_VECTOR : tile.columns;
  A_SPACE const T* lines[NARROW_TILE_ROWS];
  vector sums[NARROW_TILE_ROWS][VECTORS];
  FOR_ROWS (i, shape) {
    lines[i] = tile.a + smaller(i, tile.rows - 1) * tile.a_row_step;
    FOR_VECTORS (v, shape) sums[i][v] = splat(0);
    // A shallow tile ends before its own part of C could arrive.
    prefetch_vectors(address_of(tile.c + i * tile.c_pitch + (tile.depth < 64 ? 3 * WIDTH : WIDTH) - 1),
                     vectors);
  }
  B_SPACE const T* b = tile.b;
  ulong k = 0;
  UNROLL_DEPTH
  do {
    vector across[VECTORS];
    FOR_VECTORS (v, shape)
      across[v] = holds_ends ? load_ends(b, span) : load_lanes(b + column_of(v, tile.columns, shape));
    prefetch_line(ahead.address);
    FOR_ROWS (i, shape) {
      const vector factor = splat(lines[i][k]);
      FOR_VECTORS (v, shape) sums[i][v] = fused(factor, across[v], sums[i][v]);
    }
    b += tile.b_k_step;
    ahead.address += ahead.step;
    k += tile.a_k_step;
  } while (k != tile.depth * tile.a_k_step);
  update_tile(tile, sums, shape);
}

// With under eight sums a tile is bound by the latency of a multiply-add, so smaller ones would be no faster.
INLINE void multiply_any_tile(const struct Pass tile, const struct Ahead ahead) {
  if (tile.rows == TILE_ROWS && tile.columns == WIDTH) {
    // With constant edges it needs fewer registers for addresses.
    struct Pass whole = tile;
    whole.rows = TILE_ROWS;
    whole.columns = WIDTH;
    multiply_tile(whole, ahead, TILE_ROWS, VECTORS, false);
    return;
  }
  if (tile.columns < LANES) multiply_tile(tile, ahead, NARROW_TILE_ROWS, 1, true);
  if (tile.columns == LANES) multiply_tile(tile, ahead, NARROW_TILE_ROWS, 1, false);
  FOR_EACH (v, VECTORS + 1) {
    if (v < 2 || v != (tile.columns + LANES - 1) / LANES) continue;
    if (tile.rows > 4) {
      multiply_tile(tile, ahead, TILE_ROWS, v, false);
    } else {
      multiply_tile(tile, ahead, 4, v, false);
    }
  }
}

// Two tiles of four rows are quicker than one of six and one of two.
INLINE uint tile_height(uint rows_left, uint columns) {
  if (columns <= LANES) return smaller(rows_left, NARROW_TILE_ROWS);
  return rows_left <= TILE_ROWS ? rows_left : rows_left <= 8 ? 4 : TILE_ROWS;
}

// A position along the rows of an operand that is not k-major. Past their end, it is in the next pass.
INLINE struct Ahead along_rows(ulong corner, ulong pitch, uint depth, uint position, uint length) {
  const struct Ahead ahead = {
      corner + (position < length ? position : depth * pitch + position - length) * sizeof(T),
      pitch * sizeof(T)};
  return ahead;
}

// Every tile of a pass. The larger operand is read once, in the outer loop, and prefetched. If A is a copy,
// `next_band` is where the next one comes from.
INLINE void multiply_tiles(const struct Pass pass, const struct CpuBlocking blocking,
                           struct Region next_band) {
  const uint lines_each =
      next_band.lines / (BAND_ROWS / TILE_ROWS * ((pass.columns + WIDTH - 1) / WIDTH)) + 1;
  const bool streams_b = !blocking.packs_b && pass.columns > pass.rows;
  uint row = 0;
  uint column = 0;
  for (uint index = 0; row < pass.rows && column < pass.columns; ++index) {
    struct Pass tile = pass;
    tile.rows = tile_height(pass.rows - row, pass.columns);
    tile.columns = strip_width(pass.columns - column);
    tile.c += row * pass.c_pitch + column;
    tile.a += row * pass.a_row_step;
    tile.b += blocking.packs_b ? strip_offset(column, pass.depth) : column;

    struct Ahead ahead;
    if (streams_b) {
      // The tiles of a strip take a cache line each: first every other one, since CPUs fetch them in pairs.
      const uint line = index % 2 * 2 + index / 2 % 2;
      ahead = along_rows(address_of(pass.b), pass.b_k_step, pass.depth,
                         column + 2 * WIDTH + line * LINE_BYTES / sizeof(T), pass.columns);
    } else if (blocking.copies_a) {
      next_band = prefetch_lines(next_band, lines_each);
      ahead.address = address_of(tile.b);
      ahead.step = 0;
    } else if (!blocking.a_along_k) {
      ahead = along_rows(address_of(pass.a), pass.a_k_step, pass.depth, row + 2 * LINE_BYTES / sizeof(T),
                         pass.rows);
    } else if (pass.a_row_step == pass.depth) {
      ahead.address = address_of(tile.a + 2 * tile.rows * pass.a_row_step);
      ahead.step = column == 0 ? tile.rows * sizeof(T) : 0;
    } else {
      ahead.address =
          address_of(tile.a + (tile.rows + smaller(column / WIDTH, TILE_ROWS - 1)) * pass.a_row_step);
      ahead.step = sizeof(T);
    }
    multiply_any_tile(tile, ahead);

    if (streams_b) {
      row += tile.rows;
      if (row < pass.rows) continue;
      row = 0;
      index = -1;
      column += tile.columns;
    } else {
      column += tile.columns;
      if (column < pass.columns) continue;
      column = 0;
      row += tile.rows;
    }
  }
}
