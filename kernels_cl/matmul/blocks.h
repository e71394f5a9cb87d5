// The product on one CPU core, for OpenCL C and for Highway. It computes one block of C over one range of k.
//
// A panel of B, DEPTH x PANEL, is packed so that it stays in the L2 cache and is read in order. A is read in
// place, six rows at a time, or from a small transposed copy if it is not k-major. Six rows by VECTORS
// vectors of sums stay in registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
//
// The includer provides T, Input, Output, `vector` with LANES, VECTORS, DEPTH, PANEL, the address spaces
// GLOBAL and A_SPACE, and load_lanes, load_inputs, store_lanes, splat, fused, read_input, update and
// prefetch_line.

#define ROWS 6
#define WIDTH (VECTORS * LANES)
#define TURNED_ROWS (8 * ROWS)

// Strips WIDTH across, each with k as its slow axis. Columns past the edge are zeros.
INLINE void pack_panel(T* panel, GLOBAL const Input* b, ulong pitch, uint columns, uint depth, bool along_k) {
  const uint whole = along_k ? 0 : columns / WIDTH * WIDTH;
  for (uint k = 0; k < depth; ++k) {
    for (uint first = 0; first < whole; first += WIDTH) {
      FOR_EACH (v, VECTORS) {
        prefetch_line(b + (k + 4) * pitch + first + v * LANES);
        store_lanes(load_inputs(b + k * pitch + first + v * LANES),
                    panel + first * depth + k * WIDTH + v * LANES);
      }
    }
  }
  for (uint first = whole; first < columns; first += WIDTH) {
    T* strip = panel + first * depth;
    const uint width = smaller(WIDTH, columns - first);
    for (uint i = 0; width < WIDTH && i < depth * WIDTH; i += LANES) store_lanes(splat(0), strip + i);
    // A cache line of k at a time, so that a transposing read uses all of each line.
    for (uint first_k = 0; first_k < depth; first_k += 16) {
      const uint end_k = smaller(first_k + 16, depth);
      for (uint j = 0; j < width; ++j) {
        GLOBAL const Input* from = b + (along_k ? (first + j) * pitch : first + j);
        if (along_k) prefetch_line(from + first_k + 32);
        for (uint k = first_k; k < end_k; ++k)
          strip[k * WIDTH + j] = read_input(from + (along_k ? k : k * pitch));
      }
    }
  }
}

INLINE void copy_rows_of_a(T* copy, GLOBAL const Input* a, ulong pitch, uint rows, uint depth, bool along_k) {
  for (uint k = 0; k < depth; ++k) {
    for (uint i = 0; !along_k && i < rows; i += 64 / sizeof(T)) prefetch_line(a + (k + 8) * pitch + i);
    for (uint i = 0; i < rows; ++i)
      copy[i * (DEPTH + 16) + k] = read_input(a + (along_k ? i * pitch + k : k * pitch + i));
  }
}

INLINE void multiply_strip(GLOBAL Output* c, ulong c_pitch, A_SPACE const T* a, ulong a_pitch, const T* strip,
                           uint rows, uint columns, uint depth, T alpha, T beta) {
  A_SPACE const T* lines[ROWS];
  vector sums[ROWS][VECTORS];
  FOR_EACH (i, ROWS) {
    lines[i] = a + smaller(i, rows - 1) * a_pitch;
    FOR_EACH (v, VECTORS) sums[i][v] = splat(0);
    FOR_EACH (v, VECTORS) prefetch_line(c + i * c_pitch + v * LANES);
  }
  UNROLL_DEPTH
  for (ulong k = 0; k < depth; ++k) {
    vector across[VECTORS];
    FOR_EACH (v, VECTORS) across[v] = load_lanes(strip + k * WIDTH + v * LANES);
    FOR_EACH (i, ROWS) {
      const vector factor = splat(lines[i][k]);
      FOR_EACH (v, VECTORS) sums[i][v] = fused(factor, across[v], sums[i][v]);
    }
  }
  if (!HALF_OUTPUT && rows == ROWS && columns == WIDTH) {
    FOR_EACH (i, ROWS)
      FOR_EACH (v, VECTORS) {
        GLOBAL T* to = (GLOBAL T*)c + i * c_pitch + v * LANES;
        store_lanes(fused(splat(alpha), sums[i][v], beta == 0 ? splat(0) : splat(beta) * load_lanes(to)), to);
      }
    return;
  }
  T edge[ROWS * WIDTH];
  FOR_EACH (i, ROWS)
    FOR_EACH (v, VECTORS) store_lanes(sums[i][v], edge + i * WIDTH + v * LANES);
  for (uint i = 0; i < rows; ++i) {
    for (uint j = 0; j < columns; ++j) update(c + i * c_pitch + j, edge[i * WIDTH + j], alpha, beta);
  }
}

INLINE void multiply_rows(GLOBAL Output* c, ulong c_pitch, A_SPACE const T* a, ulong a_pitch, const T* panel,
                          uint rows, uint columns, uint depth, T alpha, T beta) {
  for (uint row = 0; row < rows; row += ROWS) {
    for (uint column = 0; column < columns; column += WIDTH) {
      // Each strip prefetches one of the next six rows of A.
      if (column / WIDTH < ROWS) {
        for (uint k = 0; k < depth; k += 64 / sizeof(T))
          prefetch_line(a + (row + ROWS + column / WIDTH) * a_pitch + k);
      }
      multiply_strip(c + row * c_pitch + column, c_pitch, a + row * a_pitch, a_pitch, panel + column * depth,
                     smaller(ROWS, rows - row), smaller(WIDTH, columns - column), depth, alpha, beta);
    }
  }
}

// `panel` has room for DEPTH x PANEL, and `turned` for TURNED_ROWS x (DEPTH + 16). `columns` is at most
// PANEL.
INLINE void multiply_block(GLOBAL Output* c, GLOBAL const Input* a, GLOBAL const Input* b,
                           const struct Layout layout, uint rows, uint columns, uint k_count, T alpha, T beta,
                           bool a_along_k, bool b_along_k, T* panel, T* turned) {
  // Equal steps, so that k one past a multiple of DEPTH does not cost a whole pass over C.
  const uint passes = (k_count + DEPTH - 1) / DEPTH;
  const uint step = smaller(DEPTH, ((k_count + passes - 1) / passes + 15) / 16 * 16);
  for (uint k = 0; k < k_count; k += step) {
    const uint depth = smaller(step, k_count - k);
    const T kept = k == 0 ? beta : 1;
    pack_panel(panel, b + (b_along_k ? k : k * layout.b_pitch), layout.b_pitch, columns, depth, b_along_k);
    const bool in_place = a_along_k && !HALF_INPUTS;
    const uint band = in_place ? rows : TURNED_ROWS;
    for (uint row = 0; row < rows; row += band) {
      const uint height = smaller(band, rows - row);
      GLOBAL const Input* corner = a + (a_along_k ? row * layout.a_pitch + k : k * layout.a_pitch + row);
      if (!in_place) copy_rows_of_a(turned, corner, layout.a_pitch, height, depth, a_along_k);
      multiply_rows(c + (ulong)row * layout.n, layout.n, rows_of_a(in_place, corner, turned),
                    in_place ? layout.a_pitch : DEPTH + 16, panel, height, columns, depth, alpha, kept);
    }
  }
}

// A matrix times a vector: bound by reading the matrix once. `sums` has room for `rows`.
INLINE void multiply_thin(GLOBAL Output* c, GLOBAL const Input* a, GLOBAL const Input* x, ulong pitch,
                          uint rows, uint depth, T alpha, T beta, bool along_k, T* sums) {
  for (uint row = 0; row < rows; ++row) sums[row] = 0;
  for (uint row = 0; along_k && row < rows; row += 4) {
    vector lanes[4];
    FOR_EACH (i, 4) lanes[i] = splat(0);
    uint k = 0;
    for (; k + LANES <= depth; k += LANES) {
      FOR_EACH (i, 4)
        lanes[i] =
            fused(load_inputs(a + smaller(row + i, rows - 1) * pitch + k), load_inputs(x + k), lanes[i]);
    }
    T spilled[4 * LANES];
    FOR_EACH (i, 4) store_lanes(lanes[i], spilled + i * LANES);
    for (uint i = 0; i < smaller(4, rows - row); ++i) {
      for (uint lane = 0; lane < LANES; ++lane) sums[row + i] += spilled[i * LANES + lane];
      for (uint tail = k; tail < depth; ++tail)
        sums[row + i] += read_input(a + (row + i) * pitch + tail) * read_input(x + tail);
    }
  }
  for (uint k = 0; !along_k && k < depth; ++k) {
    const T factor = read_input(x + k);
    uint row = 0;
    for (; row + LANES <= rows; row += LANES)
      store_lanes(fused(load_inputs(a + k * pitch + row), splat(factor), load_lanes(sums + row)), sums + row);
    for (; row < rows; ++row) sums[row] += read_input(a + k * pitch + row) * factor;
  }
  for (uint row = 0; row < rows; ++row) update(c + row, sums[row], alpha, beta);
}
