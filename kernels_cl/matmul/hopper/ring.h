// The ring of stages in local memory. A stage holds one slice of A and one of B, and has three barriers:
//   landed   the producers' copies have arrived
//   refined  the producers have rewritten them, if the schedule asks for that
//   vacant   every consumer warp has read them
#pragma once

#include "matmul/hopper/instructions.h"
#include "matmul/hopper/schedule.h"

// Elements in a line, and so the k of a slice.
#define LINE (LINE_BYTES / INPUT_BYTES)
#define BLOCK_BYTES (LINE * LINE_BYTES)
#define ENGINE_ONLY NEEDS_COPY_ENGINE(WARP_ROWS, WARP_COLUMNS)

// Where byte `byte` of a line is: the 16-byte runs of line i are permuted by i mod 8.
INLINE uint swizzled(uint line, uint byte) { return line * LINE_BYTES + (byte ^ line % 8 * 16); }

// Where an element of a slice is. If k is not contiguous, the slice comes in square blocks of LINE lines.
INLINE uint place_of(uint outer, uint k, bool along_k) {
  return along_k ? swizzled(outer, k * INPUT_BYTES)
                 : swizzled(outer / LINE * LINE + k, outer % LINE * INPUT_BYTES);
}

// Moves the address of (o, k) to (o + outer, k ^ turn), if `outer` is a multiple of 8 that has no bit in
// common with o. The layout is linear over XOR, and the larger steps fold into an instruction's constant
// offset.
INLINE uint moved(uint address, const uint outer, uint turn, const bool along_k) {
  const uint step = place_of(outer, turn, along_k);
  return (address ^ step % SWIZZLE_PERIOD) + step / SWIZZLE_PERIOD * SWIZZLE_PERIOD;
}

// One warp's position in the ring.
struct Ring {
  uint base;  // the address of local memory
  uint stage;
  uint lap;  // its parity
};

INLINE uint landed_barrier(const struct Ring ring) { return ring.base + BARRIERS_AT + 8 * ring.stage; }
INLINE uint refined_barrier(const struct Ring ring) { return landed_barrier(ring) + 8 * MOST_STAGES; }
INLINE uint vacant_barrier(const struct Ring ring) { return landed_barrier(ring) + 16 * MOST_STAGES; }

// From the ring's base.
INLINE uint slice_offset(const struct Schedule schedule, const struct Ring ring, const struct Factor factor) {
  return ring.stage * schedule.stage_bytes + factor.offset;
}

INLINE void step_ring(const struct Schedule schedule, struct Ring* ring) {
  if (++ring->stage == schedule.stages) {
    ring->stage = 0;
    ring->lap ^= 1;
  }
}

INLINE bool copies_by_items(const struct Schedule schedule) {
  return !ENGINE_ONLY && (schedule.a.copy_bytes != BY_COPY_ENGINE || schedule.b.copy_bytes != BY_COPY_ENGINE);
}

INLINE bool refines(const struct Schedule schedule) {
  return ENGINE_ONLY ? false : CAN_REFINE && schedule.refines;
}

INLINE void init_stage(const struct Schedule schedule, const struct Ring ring) {
  init_barrier(landed_barrier(ring), (schedule.a.copy_bytes == BY_COPY_ENGINE) +
                                         (schedule.b.copy_bytes == BY_COPY_ENGINE) +
                                         copies_by_items(schedule) * WARPGROUP);
  if (CAN_REFINE) init_barrier(refined_barrier(ring), WARPGROUP);
  init_barrier(vacant_barrier(ring), CONSUMER_WARPS);
  publish_writes();
}

INLINE void await_slice(const struct Schedule schedule, const struct Ring ring) {
  await_phase(refines(schedule) ? refined_barrier(ring) : landed_barrier(ring), ring.lap);
  // The producers cannot fence their own writes without waiting for all their copies in flight.
  if (CAN_REFINE && (refines(schedule) || copies_by_items(schedule))) publish_writes();
}

INLINE void vacate(const struct Ring ring) {
  warp_barrier();
  if (lane_index() == 0) arrive(vacant_barrier(ring));
}

// In elements.
INLINE struct Position corner_of(const struct Schedule schedule, uint tile) {
  struct Position corner = position_of(schedule, tile);
  corner.row *= schedule.a.extent;
  corner.column *= schedule.b.extent;
  return corner;
}
