// The product on Hopper's tensor cores through wgmma: f16, and tf32 once repack.cl has rounded it and laid it
// along k.
//
// Two warpgroups compute a 128 x 256 tile, 64 rows each. Slices 128 bytes deep arrive by cp.async in a ring
// of four buffers, swizzled as the tensor cores read them. At any time one slice is finishing, one is being
// multiplied and two are on their way, so the tensor cores always have the next instruction before the last
// has ended.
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

// Eight items copy a line, and the 16-byte runs of line i are permuted by i mod 8.
INLINE void copy_slice(uint slice, struct Window* window, const uint extent, const bool along_k) {
  const uint first_line = item_index() / 8;
  const uint run = item_index() % 8;
  const uint to = slice + first_line * LINE_BYTES + (run ^ first_line % 8) * 16;
  const bool inside =
      window->lines >= (int)(along_k ? extent : TILE_K) && window->length >= (int)(along_k ? TILE_K : extent);
  GLOBAL const Input* from = window->corner + first_line * window->pitch + run * RUN;
  if (inside) {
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

INLINE void copy_stage(uint stage, struct Window* a, struct Window* b, bool wanted) {
  if (wanted) {
    copy_slice(stage, a, TILE_M, A_ALONG_K);
    copy_slice(stage + A_BYTES, b, TILE_N, B_ALONG_K);
  }
  commit_copies();
}

// The place of the step-th 32 bytes of k in a slice.
INLINE ulong operand_at(uint slice, uint step, const bool along_k) {
  return along_k ? descriptor(slice + step * 32, 16)
                 : descriptor(slice + step * 16 * LINE_BYTES, BLOCK_BYTES);
}

KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  LOCAL_ARRAY(uchar, memory, STAGES * STAGE_BYTES + SWIZZLE_PERIOD);
  const uint ring = (local_address(memory) + SWIZZLE_PERIOD - 1) / SWIZZLE_PERIOD * SWIZZLE_PERIOD;
  const struct Part part = part_of(layout, group_index(), TILE_M, TILE_N);
  const uint slices = (part.k_end - part.k_begin + TILE_K - 1) / TILE_K;
  struct Window a_window = window_on(a + part.a_offset, layout.a_pitch, part.row, layout.m, part, A_ALONG_K);
  struct Window b_window =
      window_on(b + part.b_offset, layout.b_pitch, part.column, layout.n, part, B_ALONG_K);
  FOR_EACH (stage, AHEAD) copy_stage(ring + stage * STAGE_BYTES, &a_window, &b_window, stage < slices);

  float sums[128];
  FOR_EACH (i, 128) sums[i] = 0;
#pragma unroll 1
  for (uint slice = 0; slice < slices; ++slice) {
    wait_for_copies(AHEAD - 1);
    publish_copies();
    group_barrier();  // this slice has arrived, and the one two back is done with
    const uint stage = ring + slice % STAGES * STAGE_BYTES;
    begin_products();
    FOR_EACH (step, LINE_BYTES / 32) {
      start_product(sums, operand_at(stage + item_index() / 128 * BLOCK_BYTES, step, A_ALONG_K),
                    operand_at(stage + A_BYTES, step, B_ALONG_K));
    }
    commit_products();
    copy_stage(ring + (slice + AHEAD) % STAGES * STAGE_BYTES, &a_window, &b_window, slice + AHEAD < slices);
    wait_for_all_but_last_product();
  }
  wait_for_products(sums);

  const uint row = part.row + item_index() / 32 * 16 + item_index() % 32 / 4;
  const uint column = part.column + item_index() % 4 * 2;
  FOR_EACH (j, TILE_N / 8)
    FOR_EACH (piece, 2) {
      update_pair(c + part.c_offset, layout, row + 8 * piece, column + 8 * j, sums[4 * j + 2 * piece],
                  sums[4 * j + 2 * piece + 1], alpha, beta);
    }
}
