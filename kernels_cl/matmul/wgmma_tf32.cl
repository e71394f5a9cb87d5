// The f32 product on Hopper's tensor cores, as tf32 or, with SPLIT_TF32, as tf32x3. See wgmma_ring.h for the
// tiling.
//
// repack.cl has rounded B and made it k-major, the only layout in which wgmma reads tf32. A passes through
// registers, where rounding it is free, which saves a pass over memory.
//
// With SPLIT_TF32 the tile is half as wide, and B's low parts take the other half of a stage. The tensor
// cores add with truncation, so each slice is summed from zero there and then added in ordinary arithmetic.
#include "matmul/wgmma_ring.h"

#define COLUMNS (SPLIT_TF32 ? TILE_N / 2 : TILE_N)
#define SUMS (COLUMNS / 2)

struct Windows {
  struct Window a;
  struct Window b;
  struct Window b_low;
};

INLINE void copy_stage(uint stage, struct Windows* windows, bool wanted) {
  if (wanted) {
    copy_slice(stage, &windows->a, TILE_M, true);
    copy_slice(stage + A_BYTES, &windows->b, COLUMNS, true);
    if (SPLIT_TF32) copy_slice(stage + A_BYTES + COLUMNS * LINE_BYTES, &windows->b_low, COLUMNS, true);
  }
  commit_copies();
}

// A warp's 16 rows of one slice of A.
struct Fragments {
  uint high[STEPS][4];
  uint low[STEPS][4];
};

INLINE void read_fragments(struct Fragments* a, uint slice) {
  const uint lane = item_index() % 32;
  const uint line = item_index() / 32 * 16 + lane % 16;
  FOR_EACH (step, STEPS) {
    uint* bits = a->high[step];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(bits[0]), "=r"(bits[1]), "=r"(bits[2]), "=r"(bits[3])
                 : "r"(slice + line * LINE_BYTES + ((2 * step + lane / 16) ^ lane % 8) * 16)
                 : "memory");
    FOR_EACH (i, 4) {
      const float value = as_float(bits[i]);
      bits[i] = SPLIT_TF32 ? high_part(value) : rounded_for_tf32(value);
      if (SPLIT_TF32) a->low[step][i] = as_uint(value - as_float(bits[i]));
    }
  }
  // Forces the conversions to happen here: a register write between wgmma instructions serializes them.
  FOR_EACH (step, STEPS)
    FOR_EACH (i, 4) {
      asm volatile("" : "+r"(a->high[step][i])::"memory");
      if (SPLIT_TF32) asm volatile("" : "+r"(a->low[step][i])::"memory");
    }
}

// `a` must not be the fragments of the slice before, which the tensor cores may still be reading.
INLINE void multiply_slice(float sums[SUMS], float totals[SUMS], struct Fragments* a, struct Windows* windows,
                           uint ring, uint slice, uint slices) {
  const uint stage = await_slice(ring, slice);
  read_fragments(a, stage);
#if SPLIT_TF32
  wait_for_products(sums);
  FOR_EACH (i, SUMS) totals[i] += sums[i];
  begin_products();
  FOR_EACH (step, STEPS)
    start_product(sums, a->low[step], operand_at(stage + A_BYTES, step, true), step != 0);
  FOR_EACH (step, STEPS)
    start_product(sums, a->high[step], operand_at(stage + A_BYTES + COLUMNS * LINE_BYTES, step, true), true);
#else
  begin_products();
#endif
  FOR_EACH (step, STEPS) start_product(sums, a->high[step], operand_at(stage + A_BYTES, step, true), true);
  commit_products();
  copy_stage(stage_of(ring, slice + AHEAD), windows, slice + AHEAD < slices);
  wait_for_all_but_last_product();
}

KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  LOCAL_ARRAY(uchar, memory, RING_BYTES);
  const uint ring = local_address(aligned_ring(memory));
  const struct Part part = part_of(layout, group_index(), TILE_M, COLUMNS);
  // An even count, so that the two sets of fragments alternate with no branch. A slice past the end is zeros.
  const uint slices = (part.k_end - part.k_begin + 2 * TILE_K - 1) / (2 * TILE_K) * 2;
  struct Windows windows;
  windows.a = window_on(a + part.a_offset, layout.a_pitch, part.row, layout.m, part, true);
  windows.b = window_on(b + part.b_offset, layout.b_pitch, part.column, layout.n, part, true);
  windows.b_low =
      window_on(b + part.b_offset + layout.b_pitch / 2, layout.b_pitch, part.column, layout.n, part, true);
  FOR_EACH (slice, AHEAD) copy_stage(stage_of(ring, slice), &windows, true);

  float sums[SUMS];
  float totals[SUMS];
  FOR_EACH (i, SUMS) sums[i] = totals[i] = 0;
  struct Fragments fragments[2];
  uint slice = 0;
  // A do-while: a branch that skips the loop would make ptxas serialize the wgmma instructions.
#pragma unroll 1
  do {
    FOR_EACH (turn, 2) multiply_slice(sums, totals, &fragments[turn], &windows, ring, slice + turn, slices);
  } while ((slice += 2) < slices);
  wait_for_products(sums);
  if (SPLIT_TF32)
    FOR_EACH (i, SUMS) sums[i] += totals[i];
  write_sums(c + part.c_offset, layout, part, sums, COLUMNS, alpha, beta);
}
