// How the host divides a product for the kernels of this folder. The host includes this too, having defined
// INLINE, uint, ulong and min.
//
// Layouts, alignment and the shape of a tile are arguments, not macros, so a new size builds no new program.
#pragma once

// Local memory holds an operand in lines of 128 bytes, and a slice of k is as deep as one line is long.
#define LINE_BYTES 128
#define RING_BYTES (192 * 1024)
#define MOST_STAGES 12
#define CONSUMER_WARPS 8
#define MOST_GROUPS 256

// Local memory, in order. The swizzle repeats every 1024 bytes, so the ring starts on a multiple of that.
#define SWIZZLE_PERIOD 1024
#define PATCH_BYTES 3072
#define PATCHES_AT RING_BYTES
#define SPILLS_AT (PATCHES_AT + CONSUMER_WARPS * PATCH_BYTES)
#define MAPS_AT (SPILLS_AT + RING_BYTES / 64)
#define MAP_BYTES 128
#define BARRIERS_AT (MAPS_AT + 2 * MAP_BYTES)
#define LOCAL_BYTES (BARRIERS_AT + 3 * 8 * MOST_STAGES + SWIZZLE_PERIOD)

#define BY_COPY_ENGINE 0

// The largest tile leaves the producers no registers for anything but driving the copy engine.
#define NEEDS_COPY_ENGINE(warp_rows, warp_columns) ((warp_rows) * (warp_columns) > 16 * 256)

// A or B. Its outer axis is the one that is not k: A's rows, or B's columns.
struct Factor {
  ulong batch_stride;  // in elements; 0 for one matrix that serves the whole batch
  uint pitch;          // elements between rows as stored
  uint along_k;        // whether k is the contiguous axis
  uint size;           // of the matrix along the outer axis,
  uint extent;         // and of a tile
  uint offset;         // of its slice in a stage, in bytes
  uint lines;          // of its slice
  uint box_lines;      // that the copy engine moves at once
  uint copy_bytes;     // that a work-item moves at once, or BY_COPY_ENGINE
};

// Divides a number below 2^31 by multiplying. A small product has no time for a division's 30 instructions.
struct Divisor {
  uint value;
  uint multiplier;
  uint shift;
};

INLINE uint quotient(uint number, const struct Divisor divisor) {
  return ((uint)((ulong)number * divisor.multiplier >> 32) + number) >> divisor.shift;
}

// Tiles run column by column through bands of rows, so that concurrent tiles share their loads in L2.
//
// Whole tiles are dealt to the work-groups in turn. The shared tiles that follow would leave some groups
// idle, so each is split along k among `splits` owners, who take `quota` slices each. If that leaves a
// remainder, the groups that own nothing help out with the remainders of several tiles. This fills the device
// as stream-K does, but keeps the owners at the same k, where they still share their loads.
struct Schedule {
  struct Factor a;
  struct Factor b;
  struct Divisor matrix_tiles;
  struct Divisor band_tiles;
  struct Divisor band_height;
  struct Divisor last_band_height;
  uint across;  // tiles in a row of C
  uint k;
  uint slices;  // of a tile
  uint batch;
  uint warps_down_log2;
  uint stages;
  uint stage_bytes;
  uint refines;  // whether slices are rewritten in local memory before they are multiplied
  uint groups;
  uint first_tile;  // of this launch, where a long product is cut into several
  uint first_shared_tile;
  uint shared_tiles;
  struct Divisor splits;
  uint quota;
};

// In tiles.
struct Position {
  uint matrix;
  uint row;
  uint column;
};

INLINE struct Position position_of(const struct Schedule schedule, uint tile) {
  const uint matrix = quotient(tile, schedule.matrix_tiles);
  const uint in_matrix = tile - matrix * schedule.matrix_tiles.value;
  const uint band = quotient(in_matrix, schedule.band_tiles);
  const uint in_band = in_matrix - band * schedule.band_tiles.value;
  const bool is_full = (band + 1) * schedule.band_tiles.value <= schedule.matrix_tiles.value;
  const struct Divisor height = is_full ? schedule.band_height : schedule.last_band_height;
  const uint column = quotient(in_band, height);
  // Every other band runs backwards, and so starts on the columns that are still in L2.
  const struct Position position = {matrix,
                                    band * schedule.band_height.value + in_band - column * height.value,
                                    band % 2 == 0 ? column : schedule.across - 1 - column};
  return position;
}

INLINE uint owners_of(const struct Schedule schedule) {
  return schedule.shared_tiles * schedule.splits.value;
}

// The segments of a shared tile.
INLINE uint sharers_of(const struct Schedule schedule) {
  return schedule.splits.value + (schedule.splits.value * schedule.quota < schedule.slices ? 1 : 0);
}

// A range of one tile's slices.
struct Segment {
  uint tile;
  uint begin;
  uint end;
  uint sharer;  // its place among those of a shared tile
};

// How far a work-group has come.
struct Walk {
  uint whole_tile;
  uint shared_tile;
  uint sharer;
};

INLINE struct Walk start_of_walk(const struct Schedule schedule, uint group) {
  struct Walk walk = {schedule.first_tile + group, group - owners_of(schedule), schedule.splits.value};
  if (group < owners_of(schedule)) {
    walk.shared_tile = quotient(group, schedule.splits);
    walk.sharer = group - walk.shared_tile * schedule.splits.value;
  }
  return walk;
}

// False at the end.
INLINE bool next_segment(const struct Schedule schedule, struct Walk* walk, struct Segment* segment) {
  segment->sharer = walk->sharer;
  if (walk->whole_tile < schedule.first_shared_tile) {
    segment->tile = walk->whole_tile;
    segment->begin = 0;
    segment->end = schedule.slices;
    walk->whole_tile += schedule.groups;
    return true;
  }
  if (walk->shared_tile >= schedule.shared_tiles || walk->sharer == sharers_of(schedule)) return false;
  const bool is_owner = walk->sharer < schedule.splits.value;
  segment->tile = schedule.first_shared_tile + walk->shared_tile;
  segment->begin = walk->sharer * schedule.quota;
  segment->end = is_owner ? min(segment->begin + schedule.quota, schedule.slices) : schedule.slices;
  walk->shared_tile += is_owner ? schedule.shared_tiles : schedule.groups - owners_of(schedule);
  return true;
}
