// Copies of parts of A and B, converted to T. A part of blocks.h.
//
// A ragged edge is covered by a last vector that overlaps the one before it.

INLINE void copy_line(T* to, GLOBAL const Input* from, uint count) {
  if (count < LANES) {
    for (uint i = 0; i < count; ++i) to[i] = read_input(from + i);
    return;
  }
  for (uint i = 0; i + LANES < count; i += LANES) store_lanes(load_inputs(from + i), to + i);
  store_lanes(load_inputs(from + count - LANES), to + count - LANES);
}

// LANES x LANES, in log2(LANES) rounds of separating even lanes from odd.
INLINE void transpose_square(T* to, ulong to_pitch, GLOBAL const Input* from, ulong pitch) {
  vector lines[LANES];
  FOR_EACH (i, LANES) lines[i] = load_inputs(from + i * pitch);
  FOR_EACH (turn, 4) {
    if (LANES >> turn < 2) continue;
    vector next[LANES];
    FOR_EACH (i, LANES) {
      const uint pair = 2 * i % LANES;
      next[i] =
          2 * i < LANES ? even_lanes(lines[pair], lines[pair + 1]) : odd_lanes(lines[pair], lines[pair + 1]);
    }
    FOR_EACH (i, LANES) lines[i] = next[i];
  }
  FOR_EACH (i, LANES) store_lanes(lines[i], to + i * to_pitch);
}

// `from` has `lines` lines of `length` elements.
INLINE void copy_transposed(T* to, ulong to_pitch, GLOBAL const Input* from, ulong pitch, uint lines,
                            uint length) {
  if (lines < LANES || length < LANES) {
    for (uint line = 0; line < lines; ++line) {
      for (uint i = 0; i < length; ++i) to[i * to_pitch + line] = read_input(from + line * pitch + i);
    }
    return;
  }
  for (uint next_line = 0; next_line < lines; next_line += LANES) {
    const uint line = smaller(next_line, lines - LANES);
    for (uint next = 0; next < length; next += LANES) {
      const uint i = smaller(next, length - LANES);
      GLOBAL const Input* corner = from + line * pitch + i;
      if (next * sizeof(Input) % LINE_BYTES == 0) {
        FOR_EACH (j, LANES) prefetch_line(address_of(corner + (LANES + j) * pitch));
      }
      transpose_square(to + i * to_pitch + line, to_pitch, corner, pitch);
    }
  }
}

// Where a strip or a block that would end at `end` does end, so that the last is at least a vector wide.
INLINE uint boundary(uint end, uint columns) {
  return end >= columns ? columns : columns - end < LANES ? end - LANES : end;
}

// Where in a panel the strip that starts at `column` is.
INLINE ulong strip_offset(uint column, uint depth) {
  return (ulong)((column + WIDTH - 1) / WIDTH * WIDTH) * depth;
}

// Strips WIDTH across, each with k as its slow axis. A panel narrower than a vector is padded with zeros.
INLINE void pack_panel(T* panel, GLOBAL const Input* b, ulong pitch, uint columns, uint depth, bool along_k) {
  for (uint k = 0; columns < LANES && k < depth; ++k) store_lanes(splat(0), panel + k * WIDTH);
  // A few rows of B at a time, so that both the reads and the writes are of consecutive cache lines.
  const uint step = along_k ? depth : 8;
  for (uint first = 0; first < depth; first += step) {
    const uint last = smaller(first + step, depth);
    for (uint column = 0, end = 0; column < columns; column = end) {
      end = boundary(column + WIDTH, columns);
      T* strip = panel + strip_offset(column, depth);
      if (along_k) {
        copy_transposed(strip, WIDTH, b + column * pitch, pitch, end - column, depth);
        continue;
      }
      for (uint k = first; k < last; ++k) {
        GLOBAL const Input* from = b + k * pitch + column;
        prefetch_strip(address_of(from + step * pitch));
        if (end - column == WIDTH) {
          FOR_EACH (v, VECTORS) store_lanes(load_inputs(from + v * LANES), strip + k * WIDTH + v * LANES);
        } else {
          copy_line(strip + k * WIDTH, from, end - column);
        }
      }
    }
  }
}

// The copy is k-major, with rows BAND_PITCH apart.
INLINE void copy_band(T* band, GLOBAL const Input* a, ulong pitch, uint rows, uint depth, bool along_k) {
  if (!along_k) copy_transposed(band, BAND_PITCH, a, pitch, depth, rows);
  for (uint row = 0; along_k && row < rows; ++row) copy_line(band + row * BAND_PITCH, a + row * pitch, depth);
}
