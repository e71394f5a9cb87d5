// Copies of parts of A and B, converted to T. A part of blocks.h.

INLINE void copy_line(T* to, GLOBAL const Input* from, uint count) {
  if (count < HALF_VECTOR) {
    for (uint i = 0; i < count; ++i) to[i] = read_input(from + i);
  } else if (count < LANES) {
    store_ends(load_input_ends(from, count), to, count);
  } else {
    for (uint i = 0; i + LANES < count; i += LANES) store_lanes(load_inputs(from + i), to + i);
    store_lanes(load_inputs(from + count - LANES), to + count - LANES);
  }
}

// LANES x LANES, in log2(LANES) rounds of separating even lanes from odd.
INLINE void transpose_square(vector* lines) {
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
}

// Which element of a line is in a lane, if the line is held by its ends.
INLINE uint element_in(uint lane, uint count) { return lane < HALF_VECTOR ? lane : lane + count - LANES; }

// `from` has `lines` lines of `length` elements.
INLINE void copy_transposed(T* to, ulong to_pitch, GLOBAL const Input* from, ulong pitch, uint lines,
                            uint length) {
  if (lines < HALF_VECTOR || length < HALF_VECTOR) {
    for (uint line = 0; line < lines; ++line) {
      for (uint i = 0; i < length; ++i) to[i * to_pitch + line] = read_input(from + line * pitch + i);
    }
    return;
  }
  const uint height = smaller(lines, LANES);
  const uint width = smaller(length, LANES);
  for (uint next_line = 0; next_line < lines; next_line += LANES) {
    const uint line = smaller(next_line, lines - height);
    for (uint next = 0; next < length; next += LANES) {
      const uint first = smaller(next, length - width);
      GLOBAL const Input* corner = from + line * pitch + first;
      T* target = to + first * to_pitch + line;
      vector square[LANES];
      if (height == LANES && width == LANES) {
        FOR_EACH (i, LANES) square[i] = load_inputs(corner + i * pitch);
        FOR_EACH (i, LANES) prefetch_line(address_of(corner + (LANES + i) * pitch));
        transpose_square(square);
        FOR_EACH (i, LANES) store_lanes(square[i], target + i * to_pitch);
      } else {
        FOR_EACH (i, LANES) square[i] = load_input_ends(corner + element_in(i, height) * pitch, width);
        transpose_square(square);
        FOR_EACH (i, LANES) store_ends(square[i], target + element_in(i, width) * to_pitch, height);
      }
    }
  }
}

// The last two strips share their columns, rather than leave one with a single vector or less.
INLINE uint strip_width(uint columns_left) {
  return columns_left <= WIDTH ? columns_left : columns_left <= WIDTH + LANES ? WIDTH - LANES : WIDTH;
}

INLINE uint strip_pitch(uint columns) { return smaller((columns + LANES - 1) / LANES * LANES, WIDTH); }

// Where in a panel the strip that starts at `column` is.
INLINE ulong strip_offset(uint column, uint depth) {
  return (ulong)((column + WIDTH - 1) / WIDTH * WIDTH) * depth;
}

// Strips, each with k as its slow axis. A panel narrower than half a vector is padded with zeros.
INLINE void pack_panel(T* panel, GLOBAL const Input* b, ulong pitch, uint columns, uint depth, bool along_k) {
  const ulong to_pitch = strip_pitch(columns);
  for (uint k = 0; columns < HALF_VECTOR && k < depth; ++k) store_lanes(splat(0), panel + k * to_pitch);
  // A few rows of B at a time, so that both the reads and the writes are of consecutive cache lines.
  const uint step = along_k ? depth : 8;
  for (uint first = 0; first < depth; first += step) {
    const uint last = smaller(first + step, depth);
    for (uint column = 0, width = 0; column < columns; column += width) {
      width = strip_width(columns - column);
      T* strip = panel + strip_offset(column, depth);
      if (along_k) {
        copy_transposed(strip, to_pitch, b + column * pitch, pitch, width, depth);
        continue;
      }
      for (uint k = first; k < last; ++k) {
        GLOBAL const Input* from = b + k * pitch + column;
        prefetch_vectors(address_of(from + step * pitch), VECTORS);
        if (width == WIDTH) {
          FOR_EACH (v, VECTORS) store_lanes(load_inputs(from + v * LANES), strip + k * to_pitch + v * LANES);
        } else {
          copy_line(strip + k * to_pitch, from, width);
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
