// The kernel that the products of this folder share. One work-group stays on each multiprocessor and walks
// through its tiles. Its warpgroups have roles, and meet only at the stages of the ring:
//   producers  four warps that fill the stages, and are on to the next tile while the last is being stored
//   consumers  eight warps, each with WARP_ROWS x WARP_COLUMNS sums
//
// The file that includes this has defined Sum, multiply_slices and refine_stage.
#pragma once

#include "matmul/hopper/produce.h"
#include "matmul/hopper/share.h"

#define FIRST_CONSUMER WARPGROUP

// Consumers with 128 registers of sums take those that the producers can spare. All start with 168.
#define MOVES_REGISTERS (SUMS * sizeof(Sum) * (SPLIT_TF32 ? 2 : 1) >= 128 * 4)
#define PRODUCER_REGISTERS (ENGINE_ONLY ? 24 : CAN_REFINE ? 120 : 56)
#define CONSUMER_REGISTERS ((3 * 168 - PRODUCER_REGISTERS) / 2)

// Each pair of layouts has a loop of its own, in which they are constants.
INLINE void multiply_segment(Sum sums[SUMS], const struct Schedule schedule, struct Ring* ring,
                             const struct Segment segment, uint row, uint column) {
  const bool b_along_k = TRANSPOSES_B || schedule.b.along_k;
  if (schedule.a.along_k && b_along_k) {
    multiply_slices(sums, schedule, ring, segment, row, column, true, true);
  } else if (schedule.a.along_k) {
    multiply_slices(sums, schedule, ring, segment, row, column, true, false);
  } else if (b_along_k) {
    multiply_slices(sums, schedule, ring, segment, row, column, false, true);
  } else {
    multiply_slices(sums, schedule, ring, segment, row, column, false, false);
  }
}

INLINE void skip_slices(const struct Schedule schedule, struct Ring* ring, const struct Segment segment) {
#pragma unroll 1
  for (uint slice = segment.begin; slice < segment.end; ++slice, step_ring(schedule, ring)) {
    await_slice(schedule, *ring);
    vacate(*ring);
  }
}

INLINE bool is_shared(const struct Schedule schedule, const struct Segment segment) {
  return segment.tile >= schedule.first_shared_tile;
}

INLINE void consume_slices(const struct Schedule schedule, struct Ring ring, const struct Result result,
                           GLOBAL T* partials, ulong counters) {
  const uint consumer = item_index() - FIRST_CONSUMER;
  const uint warp = warp_index() - FIRST_CONSUMER / 32;
  const uint row = (warp & ((1 << schedule.warps_down_log2) - 1)) * WARP_STRIDE;
  const uint column = (warp >> schedule.warps_down_log2) * WARP_COLUMNS;
  struct Walk walk = start_of_walk(schedule, group_index());
  struct Segment segment;
  while (next_segment(schedule, &walk, &segment)) {
    const struct Area tile = area_of_tile(schedule, segment.tile);
    struct Area area = tile;
    if (is_shared(schedule, segment)) {
      area.offset = slot_of(schedule, segment.tile, segment.sharer);
      area.pitch = tile_length(schedule);
    }
    // Warps that multiply together sit out together, where their part lies outside the matrix.
    const struct Area together = area_from(area, row / ROWS_TOGETHER * ROWS_TOGETHER, column);
    if (together.lines > 0 && together.length > 0) {
      Sum sums[SUMS];
      FOR_EACH (i, SUMS) sums[i] = 0;
      multiply_segment(sums, schedule, &ring, segment, row, column);
      store_sums(ring.base + PATCHES_AT + warp * PATCH_BYTES, sums, result, partials,
                 is_shared(schedule, segment), area_from(area, row, column));
    } else {
      skip_slices(schedule, &ring, segment);
    }
    if (is_shared(schedule, segment))
      finish_shared_tile(schedule, segment, counters, partials, result, tile, consumer);
  }
}

KERNEL(WARPGROUP + CONSUMERS, 1)
matmul(GLOBAL Output* c, GLOBAL const Input* a, GLOBAL const Input* b, GLOBAL T* partials,
       const struct Schedule schedule, const T alpha, const T beta) {
  LOCAL_ARRAY(uchar, memory, LOCAL_BYTES);
  KERNEL_DIRECTIVE(".minnctapersm 1");
  // Global memory that comes with the program, zeroed. OpenCL C 1.2 has no way to declare any.
  ulong maps;
  asm volatile("{ .global .align 128 .b8 board[%1]; mov.u64 %0, board; }"
               : "=l"(maps)
               : "n"(MOST_GROUPS * (2 * MAP_BYTES + 4)));
  const ulong counters = maps + MOST_GROUPS * 2 * MAP_BYTES;

  const uint base = (local_address(memory) + SWIZZLE_PERIOD - 1) / SWIZZLE_PERIOD * SWIZZLE_PERIOD;
  // A warp's lanes would initialize their barriers one after another, so each stage has a warp.
  const struct Ring own_stage = {base, warp_index(), 0};
  if (own_stage.stage < schedule.stages && is_elected()) init_stage(schedule, own_stage);
  group_barrier();

  const struct Ring ring = {base, 0, 0};
  if (warp_index() < FIRST_CONSUMER / 32) {
    if (MOVES_REGISTERS) give_up_registers(PRODUCER_REGISTERS);
    produce_slices(schedule, ring, a, b, maps);
  } else {
    if (MOVES_REGISTERS) take_registers(CONSUMER_REGISTERS);
    const struct Result result = {c, alpha, beta};
    consume_slices(schedule, ring, result, partials, counters);
  }
}
