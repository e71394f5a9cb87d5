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

// The part of a matrix that a slice holds.
struct Source {
  GLOBAL const Input* corner;
  int outers;  // at most the tile's extent
  int depth;   // the k that is left, which may be more than a slice
  uint odd_line;
};

INLINE uint valid_bytes(int elements, const int most) {
  return max(0, min(elements, most / INPUT_BYTES)) * INPUT_BYTES;
}

// In asm, as the compiler would otherwise keep every multiple of the pitch in registers.
INLINE GLOBAL const Input* lines_below(GLOBAL const Input* from, const uint lines, uint pitch) {
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(from) : "r"(pitch), "r"(lines * INPUT_BYTES));
  return from;
}

// The warpgroup copies a block of LINE lines after another, `width` bytes to a work-item, and so `width`
// lines at a time.
INLINE void copy_blocks(uint slice, const struct Source source, const struct Factor factor,
                        const uint width) {
  const int first_line = item_index() / (LINE_BYTES / width);
  const uint byte = item_index() % (LINE_BYTES / width) * width;
  const bool is_odd = width == 4 && has_odd_lines(factor) && first_line % 2 == source.odd_line;
  const int start = byte / INPUT_BYTES - is_odd;
  const ulong block_stride = index_of(LINE, 0, factor.pitch, factor.along_k);
  const uint swizzle_step = width % 8 * 16;
  GLOBAL const Input* block = lines_below(source.corner + start, first_line, factor.pitch);
  uint to = slice + swizzled(first_line, byte);
  int outers = source.outers;
#pragma unroll 1
  for (; outers >= LINE && source.depth >= LINE; outers -= LINE, block += block_stride, to += BLOCK_BYTES) {
    FOR_EACH (i, LINE / width) {
      copy_async((to ^ i % 2 * swizzle_step) + i * width * LINE_BYTES,
                 lines_below(block, i * width, factor.pitch), width, width);
    }
  }
#pragma unroll 1
  for (; outers > 0; outers -= LINE, block += block_stride, to += BLOCK_BYTES) {
    const int lines = (factor.along_k ? outers : source.depth) - first_line;
    const uint valid = valid_bytes((factor.along_k ? source.depth : outers) - start, width);
    FOR_EACH (i, LINE / width) {
      const bool exists = (int)(i * width) < lines;
      if (factor.along_k && !exists) break;
      copy_async((to ^ i % 2 * swizzle_step) + i * width * LINE_BYTES,
                 lines_below(block, i * width, factor.pitch), width, exists ? valid : 0);
    }
  }
}

INLINE void copy_spills(uint base, uint offset, const struct Source source, const struct Factor factor) {
  const int line = 2 * item_index() + source.odd_line;
  const int outer = factor.along_k ? line : line / LINE * LINE + LINE - 1;
  const int k = factor.along_k ? LINE - 1 : line % LINE;
  if (outer >= source.outers) return;
  copy_async(spill_of(base, offset + line * LINE_BYTES),
             source.corner + index_of(outer, k, factor.pitch, factor.along_k), 4,
             k < source.depth ? INPUT_BYTES : 0);
}

// Past the end of k a slice gets zeros. Past the end of the outer axis it may keep whatever it held, which
// reaches only sums that are never stored.
INLINE void load_by_items(uint base, uint offset, GLOBAL const Input* array, const struct Schedule schedule,
                          const struct Factor factor, uint matrix, uint first, uint k) {
  struct Source source;
  source.corner = array + matrix * factor.batch_stride + index_of(first, k, factor.pitch, factor.along_k);
  source.outers = min((int)factor.extent, (int)(factor.size - first));
  source.depth = schedule.k - k;
  source.odd_line = first_odd_line(factor, matrix);
  if (factor.copy_bytes == 16) {
    copy_blocks(base + offset, source, factor, 16);
  } else if (factor.copy_bytes == 8 || INPUT_BYTES == 8) {
    copy_blocks(base + offset, source, factor, 8);
  } else {
    copy_blocks(base + offset, source, factor, 4);
    if (has_odd_lines(factor)) copy_spills(base, offset, source, factor);
  }
}
