// The f16 product on Hopper's tensor cores, which read both operands from local memory, transposed or not.
// See wgmma_ring.h for the tiling.
#include "matmul/wgmma_ring.h"

INLINE void copy_stage(uint stage, struct Window* a, struct Window* b, bool wanted) {
  if (wanted) {
    copy_slice(stage, a, TILE_M, A_ALONG_K);
    copy_slice(stage + A_BYTES, b, TILE_N, B_ALONG_K);
  }
  commit_copies();
}

// A work-item holds pairs of f16 results, too narrow to coalesce, so each warp stages its 16 rows in local
// memory.
INLINE void write_halves(GLOBAL Output* corner, uint pitch, LOCAL uchar* buffers, float sums[128],
                         float alpha) {
  const uint line_words = TILE_N / 2 + 4;
  const uint lane = item_index() % 32;
  const uint top = item_index() / 32 * 16;
  LOCAL uint* lines = (LOCAL uint*)buffers + top * line_words;
  group_barrier();
  FOR_EACH (j, TILE_N / 8)
    FOR_EACH (piece, 2) {
      lines[(8 * piece + lane / 4) * line_words + 4 * j + lane % 4] =
          two_halves(alpha * sums[4 * j + 2 * piece], alpha * sums[4 * j + 2 * piece + 1]);
    }
  group_barrier();
  FOR_EACH (i, 16)
    ((GLOBAL uint4*)(corner + (ulong)(top + i) * pitch))[lane] =
        ((LOCAL const uint4*)(lines + i * line_words))[lane];
}

KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  LOCAL_ARRAY(uchar, memory, RING_BYTES);
  const uint ring = local_address(aligned_ring(memory));
  const struct Part part = part_of(layout, group_index(), TILE_M, TILE_N);
  const uint slices = (part.k_end - part.k_begin + TILE_K - 1) / TILE_K;
  struct Window a_window = window_on(a + part.a_offset, layout.a_pitch, part.row, layout.m, part, A_ALONG_K);
  struct Window b_window =
      window_on(b + part.b_offset, layout.b_pitch, part.column, layout.n, part, B_ALONG_K);
  FOR_EACH (stage, AHEAD) copy_stage(stage_of(ring, stage), &a_window, &b_window, stage < slices);

  float sums[128];
  FOR_EACH (i, 128) sums[i] = 0;
#pragma unroll 1
  for (uint slice = 0; slice < slices; ++slice) {
    const uint stage = await_slice(ring, slice);
    begin_products();
    FOR_EACH (step, STEPS) {
      start_product(sums, operand_at(stage + item_index() / 128 * BLOCK_BYTES, step, A_ALONG_K),
                    operand_at(stage + A_BYTES, step, B_ALONG_K));
    }
    commit_products();
    copy_stage(stage_of(ring, slice + AHEAD), &a_window, &b_window, slice + AHEAD < slices);
    wait_for_all_but_last_product();
  }
  wait_for_products(sums);

  if (HALF_OUTPUT && C_ALIGNED && beta == 0 && part.row + TILE_M <= layout.m &&
      part.column + TILE_N <= layout.n) {
    write_halves(c + (part.c_offset + (ulong)part.row * layout.n + part.column), layout.n,
                 aligned_ring(memory), sums, alpha);
  } else {
    write_sums(c + part.c_offset, layout, part, sums, TILE_N, alpha, beta);
  }
}
