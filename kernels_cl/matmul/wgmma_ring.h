// What the wgmma kernels share.
//
// Two warpgroups compute a 128 x 256 tile, 64 rows each. Slices 128 bytes deep arrive by cp.async in a ring
// of four buffers, swizzled as the tensor cores read them. At any time one slice is finishing, one is being
// multiplied and two are in flight, so the tensor cores always have the next instruction before the last has
// ended.
#pragma once

#include "matmul/wgmma_instructions.h"

#define ITEMS 256
#define TILE_M 128
#define TILE_N 256
#define STAGES 4
#define AHEAD (STAGES - 2)

#define LINE_BYTES 128
#define TILE_K (LINE_BYTES / INPUT_BYTES)
#define RUN (16 / INPUT_BYTES)
#define BLOCK_BYTES (64 * LINE_BYTES)
#define A_BYTES (TILE_M * LINE_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * LINE_BYTES)
#define SWIZZLE_PERIOD 1024
#define RING_BYTES (STAGES * STAGE_BYTES + SWIZZLE_PERIOD)
#define STEPS (LINE_BYTES / 32)

// Eight work-items copy a line, and the 16-byte runs of line i are permuted by i mod 8.
INLINE void copy_slice(uint slice, struct Window* window, const uint extent, const bool along_k) {
  const uint first_line = item_index() / 8;
  const uint run = item_index() % 8;
  const uint to = slice + first_line * LINE_BYTES + (run ^ first_line % 8) * 16;
  GLOBAL const Input* from = window->corner + first_line * window->pitch + run * RUN;
  if (covers(window, extent, TILE_K, along_k)) {
    FOR_EACH (i, extent / 32) {
      copy_async(to + i * 32 * LINE_BYTES,
                 from + (along_k ? i * 32 * window->pitch : i % 2 * 32 * window->pitch + i / 2 * 64), 16, 16);
    }
  } else {
    FOR_EACH (i, extent / 32) {
      copy_run(to + i * 32 * LINE_BYTES, window, first_line + (along_k ? i : i % 2) * 32,
               run * RUN + (along_k ? 0 : i / 2 * 64), RUN);
    }
  }
  advance(window, TILE_K, along_k);
}

// The descriptor of the step-th 32 bytes of k in a slice.
INLINE ulong operand_at(uint slice, uint step, const bool along_k) {
  return along_k ? descriptor(slice + step * 32, 16)
                 : descriptor(slice + step * 16 * LINE_BYTES, BLOCK_BYTES);
}

INLINE LOCAL uchar* aligned_ring(LOCAL uchar* memory) {
  return memory + (0 - local_address(memory)) % SWIZZLE_PERIOD;
}

INLINE uint stage_of(uint ring, uint slice) { return ring + slice % STAGES * STAGE_BYTES; }

// Returns once this slice has arrived, and the buffer of slice - 2 is free.
INLINE uint await_slice(uint ring, uint slice) {
  wait_for_copies(AHEAD - 1);
  publish_copies();
  group_barrier();
  return stage_of(ring, slice);
}

INLINE void write_sums(GLOBAL Output* c, const struct Layout layout, const struct Part part,
                       const float* sums, const uint columns, float alpha, float beta) {
  const uint row = part.row + item_index() / 32 * 16 + item_index() % 32 / 4;
  const uint column = part.column + item_index() % 4 * 2;
  FOR_EACH (j, columns / 8)
    FOR_EACH (piece, 2) {
      update_pair(c, layout, row + 8 * piece, column + 8 * j, sums[4 * j + 2 * piece],
                  sums[4 * j + 2 * piece + 1], alpha, beta);
    }
}
