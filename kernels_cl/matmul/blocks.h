// The product on one CPU core, for OpenCL C and for Highway. It computes one block of C over one range of k,
// as a CpuBlocking says.
//
// The includer provides:
//   T, Input, and `vector` with LANES of T; VECTORS across a tile; DEPTH
//   the address spaces GLOBAL, and A_SPACE, B_SPACE and C_SPACE for what the tiles read and write
//   a_source and b_source, which choose between an operand and its copy
//   load_lanes, store_lanes and load_inputs; load_ends, store_ends and load_input_ends; read_input
//   splat, fused, even_lanes, odd_lanes, last_lanes, smaller, address_of and prefetch_line
//
// Edges need no masks. The last vector of a line ends where the line does, overlapping the one before it. A
// line of HALF_VECTOR to LANES elements is held by its "ends": its first and its last HALF_VECTOR.

#define WIDTH (VECTORS * LANES)
#define HALF_VECTOR ((LANES + 1) / 2)
#define LINE_BYTES 64
#define BAND_PITCH (DEPTH + 16)  // not a power of two, so that rows fall in different cache sets

// PoCL fully unrolls a loop only if its bound is a constant before inlining.
#define FOR_FIRST(i, count, most) \
  FOR_EACH (i, most)              \
    if (i < (count))

INLINE void prefetch_vectors(ulong address, const uint count) {
  FOR_FIRST (line, (count * LANES * sizeof(T) + LINE_BYTES - 1) / LINE_BYTES, VECTORS)
    prefetch_line(address + line * LINE_BYTES);
}

// With beta = 0 the old C is not read, so it may hold anything.
INLINE void update_sum(C_SPACE T* c, T sum, T alpha, T beta) {
  *c = beta == 0 ? alpha * sum : alpha * sum + beta * *c;
}

#include "cpu_copies.h"
#include "cpu_thin.h"
#include "cpu_tiles.h"

// Where a block that would end at `end` does end, so that the last is at least a vector long.
INLINE uint boundary(uint end, uint extent) {
  return end >= extent ? extent : extent - end < LANES ? end - LANES : end;
}

// One work-group's block. The offsets are of its corners.
struct Block {
  ulong a_offset;
  ulong b_offset;
  ulong c_offset;
  uint rows;
  uint columns;
  uint depth;
};

INLINE struct Block block_of(const struct Layout layout, const struct CpuBlocking blocking, uint group) {
  const struct Part part = part_of(layout, group, blocking.rows, blocking.columns);
  uint row = part.row;
  uint column = part.column;
  uint end_row = smaller(row + blocking.rows, layout.m);
  uint end_column = smaller(column + blocking.columns, layout.n);
  if (blocking.method == BY_TILES) {
    column = column == 0 ? 0 : boundary(column, layout.n);
    end_column = boundary(end_column, layout.n);
  } else if (blocking.method == BY_COLUMNS) {
    row = row == 0 ? 0 : boundary(row, layout.m);
    end_row = boundary(end_row, layout.m);
  }
  const struct Block block = {
      part.a_offset + index_of(row, part.k_begin, layout.a_pitch, blocking.a_along_k),
      part.b_offset + index_of(column, part.k_begin, layout.b_pitch, blocking.b_along_k),
      part.c_offset + (ulong)row * layout.n + column,
      end_row - row,
      end_column - column,
      part.k_end - part.k_begin};
  return block;
}

// One pass of BY_TILES.
INLINE void multiply_by_tiles(C_SPACE T* c, ulong c_pitch, GLOBAL const Input* a, GLOBAL const Input* b,
                              const struct Layout layout, const struct CpuBlocking blocking, uint rows,
                              uint columns, uint depth, T alpha, T beta, T* panel, T* band) {
  if (blocking.packs_b) pack_panel(panel, b, layout.b_pitch, columns, depth, blocking.b_along_k);
  const uint most_rows = blocking.copies_a ? BAND_ROWS : rows;
  for (uint row = 0; row < rows; row += most_rows) {
    GLOBAL const Input* corner = a + index_of(row, 0, layout.a_pitch, blocking.a_along_k);
    const struct Pass pass = {
        c + row * c_pitch,
        a_source(blocking.copies_a, band, corner),
        b_source(blocking.packs_b, panel, b),
        c_pitch,
        blocking.copies_a ? BAND_PITCH : index_of(1, 0, layout.a_pitch, blocking.a_along_k),
        blocking.copies_a ? 1 : index_of(0, 1, layout.a_pitch, blocking.a_along_k),
        blocking.packs_b ? strip_pitch(columns) : layout.b_pitch,
        smaller(most_rows, rows - row),
        columns,
        depth,
        alpha,
        beta};
    if (blocking.copies_a) copy_band(band, corner, layout.a_pitch, pass.rows, depth, blocking.a_along_k);
    const uint next_rows = smaller(BAND_ROWS, rows - row - pass.rows);
    const struct Region next_band = {
        address_of(corner + index_of(BAND_ROWS, 0, layout.a_pitch, blocking.a_along_k)),
        layout.a_pitch * sizeof(Input), (blocking.a_along_k ? depth : next_rows) * (uint)sizeof(Input),
        blocking.a_along_k || next_rows == 0 ? next_rows : depth};
    multiply_tiles(pass, blocking, next_band);
  }
}

// `c` is the block's corner. `panel` has room for blocking.depth x blocking.columns, in whole strips, and
// `band` for BAND_ROWS x BAND_PITCH.
INLINE void multiply_block(C_SPACE T* c, ulong c_pitch, GLOBAL const Input* a, GLOBAL const Input* b,
                           const struct Layout layout, const struct CpuBlocking blocking,
                           const struct Block block, T alpha, T beta, T* panel, T* band) {
  a += block.a_offset;
  b += block.b_offset;
  if (blocking.method == BY_COLUMNS) {
    multiply_by_columns(c, a, b, layout.a_pitch, block.rows, block.depth, alpha, beta);
    return;
  }
  for (uint k = 0; k < block.depth; k += blocking.depth) {
    const uint depth = smaller(blocking.depth, block.depth - k);
    const T kept = k == 0 ? beta : 1;
    if (blocking.method == BY_DOTS) {
      multiply_by_dots(c, c_pitch, a + k, b + k, layout.a_pitch, block.rows, block.columns, depth, alpha,
                       kept);
    } else {
      multiply_by_tiles(c, c_pitch, a + index_of(0, k, layout.a_pitch, blocking.a_along_k),
                        b + index_of(0, k, layout.b_pitch, blocking.b_along_k), layout, blocking, block.rows,
                        block.columns, depth, alpha, kept, panel, band);
    }
  }
}
