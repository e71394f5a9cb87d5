// The f32 product on Hopper's tensor cores, as tf32 or, with SPLIT_TF32, as tf32x3.
//
// They read tf32 from local memory only if k is contiguous, and truncate it. So A passes through registers,
// in any layout, and is rounded there. B is rounded by the copy engine where it can be, and otherwise by the
// producers, who also transpose it if need be. The host swaps A and B where that spares them the work.
//
// With SPLIT_TF32, B's low parts follow its high parts in a stage. The tensor cores add with truncation, so
// each slice is summed from zero there and then added in ordinary arithmetic.
#define ENGINE_ROUNDS_B (!SPLIT_TF32)
#define TRANSPOSES_B true

#include "matmul/hopper/wgmma.h"

INLINE void split(uint* high, uint* low) {
  const float value = as_float(*high);
  if (SPLIT_TF32) {
    *high = high_part(value);
    *low = as_uint(value - as_float(*high));
  } else {
    asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(*high) : "f"(value));
  }
}

INLINE void store_parts(uint address, uint words[4], const struct Factor b) {
  uint low[4];
  FOR_EACH (i, 4) split(&words[i], &low[i]);
  store_words(address, words);
  if (SPLIT_TF32) store_words(address + b.lines * LINE_BYTES, low);
}

// A warp transposes a block in place, each lane two squares of 4 x 4. Eight neighbouring lanes take the
// squares (i ^ d, i), which lie in different banks, as do their mirror images.
INLINE void transpose_block(uint block, const struct Factor b) {
  const uint across = lane_index() % 8;
  const uint down = across ^ lane_index() / 8;
  uint squares[2][4][4];
  FOR_EACH (s, 2)
    FOR_EACH (i, 4) load_words(squares[s][i], block + swizzled(4 * (down ^ 4 * s) + i, 16 * across));
  warp_barrier();
  FOR_EACH (s, 2)
    FOR_EACH (i, 4) {
      uint words[4] = {squares[s][0][i], squares[s][1][i], squares[s][2][i], squares[s][3][i]};
      store_parts(block + swizzled(4 * across + i, 16 * (down ^ 4 * s)), words, b);
    }
}

INLINE void round_block(uint block, const struct Factor b) {
  const uint first = block + 16 * lane_index();
  uint words[8][4];
  FOR_EACH (i, 8) load_words(words[i], first + 512 * i);
  FOR_EACH (i, 8) store_parts(first + 512 * i, words[i], b);
}

INLINE void refine_stage(const struct Schedule schedule, const struct Ring ring, uint matrix) {
  const uint slice = ring.base + slice_offset(schedule, ring, schedule.b);
#pragma unroll 1
  for (uint block = item_index() / 32; block * LINE < min(schedule.b.lines, schedule.b.size);
       block += WARPGROUP / 32) {
    if (schedule.b.along_k) {
      round_block(slice + block * BLOCK_BYTES, schedule.b);
    } else {
      transpose_block(slice + block * BLOCK_BYTES, schedule.b);
    }
  }
}

// A warp's 16 rows of A, for half a slice.
#define HALF_STEPS (STEPS / 2)
struct Fragments {
  uint high[HALF_STEPS][4];
  uint low[HALF_STEPS][4];
};

// If k is not contiguous, odd lanes read the two halves of a step in the other order, to avoid bank
// conflicts.
INLINE uint first_place(uint row, const bool along_k) {
  const uint lane = lane_index();
  return along_k ? place_of(row + lane % 16, lane / 16 * 4, true)
                 : place_of(row + lane / 4, lane % 4 + lane % 2 * 4, false);
}

INLINE void read_fragments(struct Fragments* a, uint first, uint first_step, const bool along_k) {
  FOR_EACH (step, HALF_STEPS) {
    const uint k = 8 * (first_step + step);
    uint* bits = a->high[step];
    if (along_k) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(bits[0]), "=r"(bits[1]), "=r"(bits[2]), "=r"(bits[3])
                   : "r"(moved(first, 0, k, true))
                   : "memory");
    } else {
      uint read[4];
      FOR_EACH (i, 4) read[i] = load_word(moved(first, i % 2 * 8, k + i / 2 * 4, false));
      FOR_EACH (i, 4) bits[i] = lane_index() % 2 ? read[i ^ 2] : read[i];
    }
    FOR_EACH (i, 4) split(&bits[i], &a->low[step][i]);
  }
  // Forces the conversions to happen here: a register write between wgmma instructions serializes them.
  FOR_EACH (step, HALF_STEPS)
    FOR_EACH (i, 4) {
      asm volatile("" : "+r"(a->high[step][i])::"memory");
      if (SPLIT_TF32) asm volatile("" : "+r"(a->low[step][i])::"memory");
    }
}

#define TF32_PRODUCT(shape, sums, a0, a1, a2, a3, b, keep_sums)                                             \
  "wgmma.mma_async.sync.aligned." shape "k8.f32.tf32.tf32 {" sums "}, {" a0 ", " a1 ", " a2 ", " a3 "}, " b \
  ", " keep_sums ", 1, 1;"
#define START_PRODUCT(keep_sums)                                                    \
  asm volatile(SPECIFIC(INSTRUCTION(TF32_PRODUCT))                                  \
               : ALL_SUMS(sums)                                                     \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(keep_sums) \
               : "memory")

INLINE void start_product(Sum* sums, const uint* a, ulong b, const bool keep_sums) {
  if (keep_sums) START_PRODUCT(1);
  if (!keep_sums) START_PRODUCT(0);
}

INLINE void start_half_slice(Sum* sums, const struct Fragments* a, uint high, uint low, uint first_step) {
  begin_products();
  if (SPLIT_TF32) {
    FOR_EACH (i, HALF_STEPS)
      start_product(sums, a->low[i], descriptor_of(high, first_step + i, true), first_step + i != 0);
    FOR_EACH (i, HALF_STEPS) start_product(sums, a->high[i], descriptor_of(low, first_step + i, true), true);
  }
  FOR_EACH (i, HALF_STEPS) start_product(sums, a->high[i], descriptor_of(high, first_step + i, true), true);
  commit_products();
}

// The fragments of one half of a slice are read while the other half is being multiplied.
INLINE void multiply_slices(Sum totals[SUMS], const struct Schedule schedule, struct Ring* ring,
                            const struct Segment segment, uint row, uint column, const bool a_along_k,
                            const bool b_along_k) {
  const uint a_place = ring->base + first_place(row, a_along_k);
  Sum of_slice[SUMS] = {0};
  Sum* sums = SPLIT_TF32 ? of_slice : totals;
  struct Ring last = *ring;
  uint slice = segment.begin;
  // A do-while: a branch that skips the loop would make ptxas serialize the wgmma instructions.
#pragma unroll 1
  do {
    const uint high = ring->base + slice_offset(schedule, *ring, schedule.b) + column * LINE_BYTES;
    await_slice(schedule, *ring);
    FOR_EACH (part, 2) {
      struct Fragments a;
      read_fragments(&a, slice_offset(schedule, *ring, schedule.a) + a_place, part * HALF_STEPS, a_along_k);
      start_half_slice(sums, &a, high, high + schedule.b.lines * LINE_BYTES, part * HALF_STEPS);
      wait_for_all_but_last_commit();
      if (!SPLIT_TF32 && part == 0 && slice != segment.begin) vacate(last);
    }
    if (SPLIT_TF32) {
      wait_for_products(sums);
      vacate(*ring);
      FOR_EACH (i, SUMS) totals[i] += sums[i];
    }
    last = *ring;
    step_ring(schedule, ring);
  } while (++slice < segment.end);
  if (SPLIT_TF32) return;
  wait_for_products(sums);
  vacate(last);
}

#include "matmul/hopper/pipeline.h"
