// The f16 product on Hopper's tensor cores, which read both operands from local memory, transposed or not.
#define ENGINE_ROUNDS_B false
#define TRANSPOSES_B false

#include "matmul/hopper/wgmma.h"

// Moves each odd line down by one element. Eight lanes take a line.
INLINE void shift_odd_lines(uint base, uint offset, const struct Factor factor, uint matrix) {
  const uint run = item_index() % 8;
  const uint first_line = item_index() / 8 * 2 + first_odd_line(factor, matrix);
#pragma unroll 1
  for (uint top = 0; top < min(factor.lines, factor.size); top += 64) {
    uint words[2][5];
    FOR_EACH (i, 2) {
      const uint line = top + 32 * i + first_line;
      load_words(words[i], base + offset + swizzled(line, 16 * run));
      words[i][4] = load_word(run == 7 ? spill_of(base, offset + line * LINE_BYTES)
                                       : base + offset + swizzled(line, 16 * run + 16));
    }
    warp_barrier();
    FOR_EACH (i, 2) {
      FOR_EACH (j, 4) words[i][j] = words[i][j] >> 16 | words[i][j + 1] << 16;
      store_words(base + offset + swizzled(top + 32 * i + first_line, 16 * run), words[i]);
    }
  }
}

INLINE void refine_stage(const struct Schedule schedule, const struct Ring ring, uint matrix) {
  if (has_odd_lines(schedule.a))
    shift_odd_lines(ring.base, slice_offset(schedule, ring, schedule.a), schedule.a, matrix);
  if (has_odd_lines(schedule.b))
    shift_odd_lines(ring.base, slice_offset(schedule, ring, schedule.b), schedule.b, matrix);
}

#define F16_PRODUCT(shape, sums, a, b, transpose_a, transpose_b, unused, unused_too)                      \
  "wgmma.mma_async.sync.aligned." shape "k16.f32.f16.f16 {" sums "}, " a ", " b ", 1, 1, 1, " transpose_a \
  ", " transpose_b ";"
#define START_PRODUCT(transpose_a, transpose_b)                     \
  asm volatile(SPECIFIC(INSTRUCTION(F16_PRODUCT))                   \
               : ALL_SUMS(sums)                                     \
               : "l"(a), "l"(b), "n"(transpose_a), "n"(transpose_b) \
               : "memory")

INLINE void start_product(Sum* sums, ulong a, ulong b, const bool a_along_k, const bool b_along_k) {
  if (a_along_k && b_along_k) START_PRODUCT(0, 0);
  if (a_along_k && !b_along_k) START_PRODUCT(0, 1);
  if (!a_along_k && b_along_k) START_PRODUCT(1, 0);
  if (!a_along_k && !b_along_k) START_PRODUCT(1, 1);
}

// A slice is started before the last has ended, so the tensor cores always have the next instruction.
INLINE void multiply_slices(Sum sums[SUMS], const struct Schedule schedule, struct Ring* ring,
                            const struct Segment segment, uint row, uint column, const bool a_along_k,
                            const bool b_along_k) {
  struct Ring last = *ring;
  uint slice = segment.begin;
  // A do-while: a branch that skips the loop would make ptxas serialize the wgmma instructions.
#pragma unroll 1
  do {
    const uint a = ring->base + slice_offset(schedule, *ring, schedule.a) + row / LINE * BLOCK_BYTES;
    const uint b = ring->base + slice_offset(schedule, *ring, schedule.b) + column / LINE * BLOCK_BYTES;
    await_slice(schedule, *ring);
    begin_products();
    FOR_EACH (step, STEPS)
      FOR_EACH (down, FRAGMENTS_DOWN)
        start_product(sums + down * ROW_SUMS,
                      descriptor_of(a + down * FRAGMENT_STRIDE * LINE_BYTES, step, a_along_k),
                      descriptor_of(b, step, b_along_k), a_along_k, b_along_k);
    commit_products();
    wait_for_all_but_last_commit();
    if (slice != segment.begin) vacate(last);
    last = *ring;
    step_ring(schedule, ring);
  } while (++slice < segment.end);
  wait_for_products(sums);
  vacate(last);
}

#include "matmul/hopper/pipeline.h"
