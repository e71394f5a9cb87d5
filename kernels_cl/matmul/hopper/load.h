// Loads by the work-items of a warpgroup, for operands that the copy engine cannot take.
#pragma once

#include "matmul/hopper/ring.h"

// An f16 row of odd length puts every other line across words. Such a line is copied from one element
// earlier, its 33rd word goes to a place of its own, and the line is then shifted back.
INLINE bool has_odd_lines(const struct Factor factor) { return HALF_INPUTS && factor.pitch % 2 != 0; }
INLINE uint first_odd_line(const struct Factor factor, uint matrix) {
  return (matrix * (uint)factor.batch_stride + 1) % 2;
}
INLINE uint spill_of(uint base, uint line_offset) {
  return base + SPILLS_AT + line_offset / (2 * LINE_BYTES) * 4;
}

// The warpgroup copies a block of LINE lines after another, `copy_bytes` to a work-item, and so that many
// lines at a time. A cursor is what a work-item needs for that, worked out once for a segment.
struct Cursor {
  GLOBAL const Input* from;  // its first run in the next slice,
  uint to;                   // and where that goes in a slice
  int line;
  int start;   // the run's first element in its line; one less in an odd line
  int outers;  // of the tile, that are in the matrix
};

INLINE struct Cursor cursor_at(GLOBAL const Input* array, const struct Factor factor, uint matrix, uint first,
                               uint k) {
  const uint byte = item_index() * factor.copy_bytes % LINE_BYTES;
  struct Cursor cursor;
  cursor.line = item_index() * factor.copy_bytes / LINE_BYTES;
  cursor.to = swizzled(cursor.line, byte);
  cursor.start =
      byte / INPUT_BYTES - (has_odd_lines(factor) && cursor.line % 2 == first_odd_line(factor, matrix));
  cursor.outers = min((int)factor.extent, (int)(factor.size - first));
  cursor.from = array + matrix * factor.batch_stride + index_of(first, k, factor.pitch, factor.along_k) +
                (ulong)cursor.line * factor.pitch + cursor.start;
  return cursor;
}

// Opaque, as the compiler would otherwise keep every multiple of the stride in registers.
INLINE GLOBAL const Input* stepped(GLOBAL const Input* from, ulong stride) {
  from += stride;
  asm volatile("" : "+l"(from));
  return from;
}

// Past the end of k a slice gets zeros. Past the end of the outer axis it may keep whatever it held, which
// reaches only sums that are never stored. `depth` is the k that is left, which may be more than a slice.
INLINE void copy_blocks(uint slice, const struct Cursor cursor, const struct Factor factor, int depth,
                        const uint width) {
  const ulong block_stride = index_of(LINE, 0, factor.pitch, factor.along_k);
  const ulong stride = (ulong)width * factor.pitch;
  const uint swizzle_step = width % 8 * 16;
  GLOBAL const Input* block = cursor.from;
  uint to = slice + cursor.to;
#pragma unroll 1
  for (int outers = cursor.outers; outers > 0; outers -= LINE, block += block_stride, to += BLOCK_BYTES) {
    GLOBAL const Input* from = block;
    if (min(outers, depth) >= LINE) {
      FOR_EACH (i, LINE / width) {
        copy_async((to ^ i % 2 * swizzle_step) + i * width * LINE_BYTES, from, width, width);
        from = stepped(from, stride);
      }
      continue;
    }
    const int lines = (factor.along_k ? outers : depth) - cursor.line;
    const int length = (factor.along_k ? depth : outers) - cursor.start;
    const uint valid = max(0, min(length, (int)(width / INPUT_BYTES))) * INPUT_BYTES;
    FOR_EACH (i, LINE / width) {
      if (i % 4 == 0 && factor.along_k && (int)(i * width) >= outers) return;
      const uint run = (to ^ i % 2 * swizzle_step) + i * width * LINE_BYTES;
      if ((int)(i * width) < lines) copy_async(run, from, width, valid);
      if ((int)(i * width) >= lines && !factor.along_k) copy_async(run, block, width, 0);
      from = stepped(from, stride);
    }
  }
}

INLINE void copy_spills(uint base, uint offset, const struct Cursor cursor, const struct Factor factor,
                        int depth) {
  const int line = 2 * item_index() + (cursor.line + cursor.start + 1) % 2;
  const int outer = factor.along_k ? line : line / LINE * LINE + LINE - 1;
  const int k = factor.along_k ? LINE - 1 : line % LINE;
  GLOBAL const Input* corner = cursor.from - cursor.start - (ulong)cursor.line * factor.pitch;
  if (outer < cursor.outers) {
    copy_async(spill_of(base, offset + line * LINE_BYTES),
               corner + index_of(outer, k, factor.pitch, factor.along_k), 4, k < depth ? INPUT_BYTES : 0);
  }
}

INLINE void load_by_items(uint base, uint offset, struct Cursor* cursor, const struct Factor factor,
                          int depth) {
  if (factor.copy_bytes == 16) {
    copy_blocks(base + offset, *cursor, factor, depth, 16);
  } else if (INPUT_BYTES == 8 || factor.copy_bytes == 8) {
    copy_blocks(base + offset, *cursor, factor, depth, 8);
  } else {
    copy_blocks(base + offset, *cursor, factor, depth, 4);
    if (has_odd_lines(factor)) copy_spills(base, offset, *cursor, factor, depth);
  }
  cursor->from += index_of(0, LINE, factor.pitch, factor.along_k);
}
