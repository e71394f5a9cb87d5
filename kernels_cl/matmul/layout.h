// The memory layout of one product, and its division into work-groups. The host includes this too,
// having defined INLINE, uint, ulong and min.
#pragma once

// A is m x k and B is k x n, once any transposition is undone. An operand is k-major (ALONG_K) if k is its
// contiguous axis: A as it is, or B transposed.
//
// Each matrix of a batch may be split along k. Every split then writes a whole slab of partial results, which
// finish.cl adds up.
struct Layout {
  ulong a_batch_stride;  // in elements; 0 for one matrix that serves the whole batch
  ulong b_batch_stride;
  ulong a_pitch;  // elements between rows as stored
  ulong b_pitch;
  uint m;
  uint n;
  uint k;
  uint first_row;  // rows above it are left to another launch
  uint splits;
  uint split_depth;  // the k of each split but the last
  uint first_group;  // of this launch, where a long product is cut into several
  uint k_items;      // for thin.cl
};

// One work-group's part: a tile of C, and a range of k.
struct Part {
  ulong a_offset;  // of its matrix in the batch
  ulong b_offset;
  ulong c_offset;
  uint row;
  uint column;
  uint k_begin;
  uint k_end;
};

// Tiles are numbered column by column in bands of this many rows, so that concurrent work-groups share rows
// and columns in L2.
#define BAND 8

INLINE struct Part part_of(const struct Layout layout, uint group, uint tile_rows, uint tile_columns) {
  const uint down = (layout.m - layout.first_row + tile_rows - 1) / tile_rows;
  const uint across = (layout.n + tile_columns - 1) / tile_columns;
  const uint slab = (layout.first_group + group) / (down * across);
  const uint tile = (layout.first_group + group) % (down * across);
  const uint band_top = tile / (BAND * across) * BAND;
  const uint band_height = min(down - band_top, (uint)BAND);
  const uint in_band = tile % (BAND * across);
  struct Part part;
  part.a_offset = slab / layout.splits * layout.a_batch_stride;
  part.b_offset = slab / layout.splits * layout.b_batch_stride;
  // A slab holds only the rows from first_row on, so its row 0 would lie before it.
  part.c_offset =
      ((ulong)slab * (layout.m - layout.first_row) - (layout.splits > 1 ? layout.first_row : 0)) * layout.n;
  part.row = layout.first_row + (band_top + in_band % band_height) * tile_rows;
  part.column = in_band / band_height * tile_columns;
  part.k_begin = slab % layout.splits * layout.split_depth;
  part.k_end = min(part.k_begin + layout.split_depth, layout.k);
  return part;
}

// Where element (outer, k) of an operand is. `outer` is A's row, or B's column.
INLINE ulong index_of(uint outer, uint k, ulong pitch, const bool along_k) {
  return along_k ? outer * pitch + k : k * pitch + outer;
}
