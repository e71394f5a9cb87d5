// Products that are bound by reading one operand, which they do once, in place and in order. A part of
// blocks.h.
//
// A matrix times a vector reads several lines at a time, each from its own range of the matrix: short
// neighbouring lines would look like one erratic stream to the hardware's prefetcher.

// From this many lines a range's length is made odd, so that the ranges fall in different cache sets.
#define LONG_RANGE 32
#define THIN_COLUMNS 8

// Leaves the sum of vector i's lanes in element i of the array. Each round adds neighbouring lanes of two
// vectors at once, which takes a third of the shuffles of summing each alone.
INLINE void sum_lanes(vector* sums, const uint count) {
  FOR_EACH (turn, 4) {
    if (LANES >> turn < 2) continue;
    const uint left = ((count - 1) >> turn) + 1;
    FOR_FIRST (i, count, DOT_ROWS * DOT_COLUMNS) {
      if (2 * i >= left) continue;
      const vector low = sums[2 * i];
      const vector high = sums[2 * i + 1 < left ? 2 * i + 1 : 2 * i];
      sums[i] = even_lanes(low, high) + odd_lanes(low, high);
    }
  }
}

// Up to `height` x `width` dot products; those two are constants. The last vector of a row ends where the
// pass does, so the row must be a vector long up to there.
INLINE void multiply_dots(C_SPACE T* c, ulong c_pitch, GLOBAL const Input* a, GLOBAL const Input* b,
                          ulong pitch, uint rows, uint columns, uint depth, T alpha, T beta,
                          const uint height, const uint width) {
  GLOBAL const Input* a_lines[THIN_DOT_ROWS];
  GLOBAL const Input* b_lines[DOT_COLUMNS];
  vector sums[DOT_ROWS * DOT_COLUMNS];
  vector factors[DOT_COLUMNS];
  FOR_FIRST (i, height, THIN_DOT_ROWS) a_lines[i] = a + smaller(i, rows - 1) * pitch;
  FOR_FIRST (j, width, DOT_COLUMNS) b_lines[j] = b + smaller(j, columns - 1) * pitch;
  FOR_EACH (i, DOT_ROWS * DOT_COLUMNS) sums[i] = splat(0);

  const uint ragged = depth % LANES;
  UNROLL_DEPTH
  for (ulong k = 0; k < depth - ragged; k += LANES) {
    FOR_FIRST (j, width, DOT_COLUMNS) factors[j] = load_inputs(b_lines[j] + k);
    FOR_FIRST (i, height, THIN_DOT_ROWS) {
      const vector line = load_inputs(a_lines[i] + k);
      FOR_FIRST (j, width, DOT_COLUMNS) sums[i * width + j] = fused(line, factors[j], sums[i * width + j]);
    }
  }
  if (ragged != 0) {
    FOR_FIRST (j, width, DOT_COLUMNS)
      factors[j] = last_lanes(load_inputs(b_lines[j] + depth - LANES), ragged);
    FOR_FIRST (i, height, THIN_DOT_ROWS) {
      const vector line = last_lanes(load_inputs(a_lines[i] + depth - LANES), ragged);
      FOR_FIRST (j, width, DOT_COLUMNS) sums[i * width + j] = fused(line, factors[j], sums[i * width + j]);
    }
  }

  sum_lanes(sums, height * width);
  T totals[DOT_ROWS * DOT_COLUMNS + LANES];
  FOR_FIRST (v, (height * width + LANES - 1) / LANES, DOT_ROWS * DOT_COLUMNS)
    store_lanes(sums[v], totals + v * LANES);
  FOR_FIRST (i, height, THIN_DOT_ROWS) {
    FOR_FIRST (j, width, DOT_COLUMNS) {
      if (i < rows && j < columns) update_sum(c + i * c_pitch + j, totals[i * width + j], alpha, beta);
    }
  }
}

// One pass of BY_DOTS. The outer loop is over the larger operand.
INLINE void multiply_by_dots(C_SPACE T* c, ulong c_pitch, GLOBAL const Input* a, GLOBAL const Input* b,
                             ulong pitch, uint rows, uint columns, uint depth, T alpha, T beta) {
  if (columns == 1) {
    uint range = (rows + THIN_DOT_ROWS - 1) / THIN_DOT_ROWS;
    if (range >= LONG_RANGE && range % 2 == 0) ++range;
    for (uint row = 0; row < range; ++row)
      multiply_dots(c + row * c_pitch, range * c_pitch, a + row * pitch, b, range * pitch,
                    rows / range + (row < rows % range), 1, depth, alpha, beta, THIN_DOT_ROWS, 1);
    return;
  }
  const uint down = (rows + DOT_ROWS - 1) / DOT_ROWS;
  const uint across = (columns + DOT_COLUMNS - 1) / DOT_COLUMNS;
  const bool streams_b = columns > rows;
  for (uint outer = 0; outer < (streams_b ? across : down); ++outer) {
    for (uint inner = 0; inner < (streams_b ? down : across); ++inner) {
      const uint row = (streams_b ? inner : outer) * DOT_ROWS;
      const uint column = (streams_b ? outer : inner) * DOT_COLUMNS;
      multiply_dots(c + row * c_pitch + column, c_pitch, a + row * pitch, b + column * pitch, pitch,
                    rows - row, columns - column, depth, alpha, beta, DOT_ROWS, DOT_COLUMNS);
    }
  }
}

INLINE vector updated(C_SPACE const T* c, vector sums, T alpha, T beta) {
  return beta == 0 ? splat(alpha) * sums : fused(splat(alpha), sums, splat(beta) * load_lanes(c));
}

// Two chains of multiply-adds, to hide their latency.
INLINE vector weighted_sum(GLOBAL const Input* a, ulong pitch, const vector* weights, const uint count) {
  vector sums[2];
  FOR_FIRST (k, count, THIN_COLUMNS) {
    const vector column = load_inputs(a + k * pitch);
    sums[k % 2] = k < 2 ? column * weights[k] : fused(column, weights[k], sums[k % 2]);
  }
  return count == 1 ? sums[0] : sums[0] + sums[1];
}

// Adds `count` columns of A to C, each `range` after the last; `count` is a constant.
INLINE void add_columns(C_SPACE T* c, GLOBAL const Input* a, GLOBAL const Input* x, ulong pitch, ulong range,
                        uint rows, T alpha, T beta, const uint count) {
  vector weights[THIN_COLUMNS];
  FOR_FIRST (k, count, THIN_COLUMNS) weights[k] = splat(read_input(x + k * range));
  const ulong step = range * pitch;
  // The last vector may overlap the one before it, so it is read first and written last.
  const uint last = rows - LANES;
  const vector end = updated(c + last, weighted_sum(a + last, step, weights, count), alpha, beta);
  for (ulong row = 0; row < last; row += LANES)
    store_lanes(updated(c + row, weighted_sum(a + row, step, weights, count), alpha, beta), c + row);
  store_lanes(end, c + last);
}

// BY_COLUMNS, for at least a vector of rows.
INLINE void multiply_by_columns(C_SPACE T* c, GLOBAL const Input* a, GLOBAL const Input* x, ulong pitch,
                                uint rows, uint depth, T alpha, T beta) {
  uint done = 0;
  FOR_EACH (halvings, 4) {
    const uint count = THIN_COLUMNS >> halvings;
    uint range = (depth - done) / count;
    if (range >= LONG_RANGE && range % 2 == 0) --range;
    for (uint k = done; k < done + range; ++k)
      add_columns(c, a + k * pitch, x + k, pitch, range, rows, alpha, k == 0 ? beta : 1, count);
    done += range * count;
  }
}
