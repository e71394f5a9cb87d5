// The producers: a warpgroup that runs ahead of the others, and fills each stage as it falls vacant. Where
// the tensor cores cannot read a slice as it landed, they also refine it, with the refine_stage of the
// kernel.
#pragma once

#include "matmul/hopper/copy_engine.h"
#include "matmul/hopper/load.h"

// The slices that a warp has asked for and has yet to refine.
struct Backlog {
  struct Ring oldest;
  uint count;
  uint odd_matrices;  // a bit for each stage
};

INLINE void refine_oldest(const struct Schedule schedule, struct Backlog* backlog) {
  await_phase(landed_barrier(backlog->oldest), backlog->oldest.lap);
  refine_stage(schedule, backlog->oldest, backlog->odd_matrices >> backlog->oldest.stage & 1);
  arrive(refined_barrier(backlog->oldest));
  step_ring(schedule, &backlog->oldest);
  --backlog->count;
}

// Refining comes first, as the consumers need it sooner, unless it would mean waiting beside a vacant stage.
INLINE void refine_until_vacant(const struct Schedule schedule, struct Backlog* backlog,
                                const struct Ring ring, uint matrix) {
#pragma unroll 1
  while (backlog->count != 0 && (has_phase_ended(landed_barrier(backlog->oldest), backlog->oldest.lap) ||
                                 !has_phase_ended(vacant_barrier(ring), ring.lap ^ 1))) {
    refine_oldest(schedule, backlog);
  }
  backlog->odd_matrices = (backlog->odd_matrices & ~(1U << ring.stage)) | matrix % 2 << ring.stage;
  ++backlog->count;
}

// The first warp drives the copy engine for A, and the second for B.
INLINE void produce_slices(const struct Schedule schedule, struct Ring ring, GLOBAL const Input* a,
                           GLOBAL const Input* b, ulong maps) {
  const uint warp = warp_index();
  const bool drives_a = warp == 0 && schedule.a.copy_bytes == BY_COPY_ENGINE;
  const bool drives_b = warp == 1 && schedule.b.copy_bytes == BY_COPY_ENGINE;
  const ulong map = maps + (2 * group_index() + warp) * MAP_BYTES;
  if (drives_a) write_map(map, ring.base + MAPS_AT, a, schedule, schedule.a, false);
  if (drives_b) write_map(map, ring.base + MAPS_AT + MAP_BYTES, b, schedule, schedule.b, ENGINE_ROUNDS_B);
  if (!copies_by_items(schedule) && !refines(schedule) && warp >= 2) return;

  struct Backlog backlog = {ring, 0, 0};
  struct Walk walk = start_of_walk(schedule, group_index());
  struct Segment segment;
  while (next_segment(schedule, &walk, &segment)) {
    const struct Position corner = corner_of(schedule, segment.tile);
    struct Cursor in_a = cursor_at(a, schedule.a, corner.matrix, corner.row, segment.begin * LINE);
    struct Cursor in_b = cursor_at(b, schedule.b, corner.matrix, corner.column, segment.begin * LINE);
#pragma unroll 1
    for (uint k = segment.begin * LINE; k < segment.end * LINE; k += LINE, step_ring(schedule, &ring)) {
      const uint a_slice = slice_offset(schedule, ring, schedule.a);
      const uint b_slice = slice_offset(schedule, ring, schedule.b);
      const uint landed = landed_barrier(ring);
      if (refines(schedule)) refine_until_vacant(schedule, &backlog, ring, corner.matrix);
      await_phase(vacant_barrier(ring), ring.lap ^ 1);
      if (drives_a && is_elected())
        load_by_engine(ring.base + a_slice, landed, map, schedule.a, corner.matrix, corner.row, k);
      if (drives_b && is_elected())
        load_by_engine(ring.base + b_slice, landed, map, schedule.b, corner.matrix, corner.column, k);
      if (!copies_by_items(schedule)) continue;
      if (schedule.a.copy_bytes != BY_COPY_ENGINE)
        load_by_items(ring.base, a_slice, &in_a, schedule.a, schedule.k - k);
      if (schedule.b.copy_bytes != BY_COPY_ENGINE)
        load_by_items(ring.base, b_slice, &in_b, schedule.b, schedule.k - k);
      arrive_after_copies(landed);
    }
  }
#pragma unroll 1
  while (backlog.count != 0) refine_oldest(schedule, &backlog);
  asm volatile("cp.async.wait_all;" ::: "memory");
}
