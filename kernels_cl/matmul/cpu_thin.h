// Products that are bound by reading one operand, which they do once, in place and in order. A part of
// blocks.h.

#define DOT_ROWS 4
#define DOT_COLUMNS 3

// Up to DOT_ROWS x `width` dot products; `width` is a constant. The last vector of a row ends where the pass
// does, so the row must be a vector long up to there.
INLINE void multiply_dots(C_SPACE T* c, ulong c_pitch, GLOBAL const Input* a, GLOBAL const Input* b,
                          ulong pitch, uint rows, uint columns, uint depth, T alpha, T beta,
                          const uint width) {
  GLOBAL const Input* a_lines[DOT_ROWS];
  GLOBAL const Input* b_lines[DOT_COLUMNS];
  vector sums[DOT_ROWS][DOT_COLUMNS];
  vector factors[DOT_COLUMNS];
  FOR_EACH (i, DOT_ROWS) a_lines[i] = a + smaller(i, rows - 1) * pitch;
  FOR_EACH (j, width) b_lines[j] = b + smaller(j, columns - 1) * pitch;

  const uint ragged = (depth - 1) % LANES + 1;
  FOR_EACH (j, width) factors[j] = last_lanes(load_inputs(b_lines[j] + depth - LANES), ragged);
  FOR_EACH (i, DOT_ROWS) {
    const vector line = last_lanes(load_inputs(a_lines[i] + depth - LANES), ragged);
    FOR_EACH (j, width) sums[i][j] = line * factors[j];
  }
  UNROLL_DEPTH
  for (ulong k = 0; k < depth - ragged; k += LANES) {
    FOR_EACH (j, width) factors[j] = load_inputs(b_lines[j] + k);
    FOR_EACH (i, DOT_ROWS) {
      const vector line = load_inputs(a_lines[i] + k);
      FOR_EACH (j, width) sums[i][j] = fused(line, factors[j], sums[i][j]);
    }
  }
  FOR_EACH (i, DOT_ROWS) {
    FOR_EACH (j, width) {
      if (i < rows && j < columns) update_sum(c + i * c_pitch + j, sum_of_lanes(sums[i][j]), alpha, beta);
    }
  }
}

// One pass of BY_DOTS. The outer loop is over the larger operand.
INLINE void multiply_by_dots(C_SPACE T* c, ulong c_pitch, GLOBAL const Input* a, GLOBAL const Input* b,
                             ulong pitch, uint rows, uint columns, uint depth, T alpha, T beta) {
  if (columns == 1) {
    for (uint row = 0; row < rows; row += DOT_ROWS)
      multiply_dots(c + row * c_pitch, c_pitch, a + row * pitch, b, pitch, rows - row, 1, depth, alpha, beta,
                    1);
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
                    rows - row, columns - column, depth, alpha, beta, DOT_COLUMNS);
    }
  }
}

// Two chains of multiply-adds, to hide their latency.
INLINE vector weighted_sum(GLOBAL const Input* a, ulong pitch, const vector* weights, const uint count) {
  vector sums[2];
  FOR_EACH (k, count) {
    const vector column = load_inputs(a + k * pitch);
    sums[k % 2] = k < 2 ? column * weights[k] : fused(column, weights[k], sums[k % 2]);
  }
  return count == 1 ? sums[0] : sums[0] + sums[1];
}

// Adds `count` columns of A to C; `count` is a constant.
INLINE void add_columns(C_SPACE T* c, GLOBAL const Input* a, GLOBAL const Input* x, ulong pitch, uint rows,
                        T alpha, T beta, const uint count) {
  vector weights[8];
  FOR_EACH (k, count) weights[k] = splat(read_input(x + k));
  // The last vector may overlap the one before it, so it is read first and written last.
  const uint last = rows - LANES;
  const vector end = updated(c + last, weighted_sum(a + last, pitch, weights, count), alpha, beta);
  for (ulong row = 0; row < last; row += LANES)
    store_lanes(updated(c + row, weighted_sum(a + row, pitch, weights, count), alpha, beta), c + row);
  store_lanes(end, c + last);
}

// BY_COLUMNS, for at least a vector of rows.
INLINE void multiply_by_columns(C_SPACE T* c, GLOBAL const Input* a, GLOBAL const Input* x, ulong pitch,
                                uint rows, uint depth, T alpha, T beta) {
  uint k = 0;
  FOR_EACH (halvings, 4) {
    const uint count = 8 >> halvings;
    for (; depth - k >= count; k += count)
      add_columns(c, a + k * pitch, x + k, pitch, rows, alpha, k == 0 ? beta : 1, count);
  }
}
