// The f64 product on Hopper's tensor cores, and the exact f32 product too. On an H100 they multiply f64 as
// fast as the ordinary cores do f32, with a fraction of the instructions, and a widened f32 loses nothing.
#define CAN_REFINE 0
#define ENGINE_ROUNDS_B false
#define TRANSPOSES_B false
#define ROWS_TOGETHER WARP_ROWS
typedef double Sum;

#include "matmul/hopper/store.h"

#define STEPS (LINE / 8)

// The order of k within a slice is free, if A and B agree. In this one a warp's loads fall in different banks
// whichever axis is contiguous. A lane's j-th value is at first_k() ^ j * K_TURN.
#define K_TURN (16 / T_BYTES)
INLINE uint first_k() {
  const uint quarter = lane_index() % 4;
  return T_BYTES == 8 ? quarter % 2 + quarter * 2 + quarter / 2 * 8 : quarter + quarter % 2 * 4;
}

// Where a lane reads an operand.
struct Reader {
  uint first;
  bool along_k;
};

INLINE double read_factor(const struct Reader reader, const uint outer, uint j) {
  return load_value(moved(reader.first, outer, j * K_TURN, reader.along_k));
}

// Eight of k.
INLINE void multiply_step(Sum sums[SUMS], const struct Reader a, const struct Reader b, uint step) {
  double right[FRAGMENTS_ACROSS][2];
  FOR_EACH (j, FRAGMENTS_ACROSS)
    FOR_EACH (i, 2) right[j][i] = read_factor(b, 8 * j, 2 * step + i);
  FOR_EACH (fragment, FRAGMENTS_DOWN) {
    double left[4];
    FOR_EACH (i, 4) left[i] = read_factor(a, 16 * fragment + i % 2 * 8, 2 * step + i / 2);
    FOR_EACH (j, FRAGMENTS_ACROSS) {
      Sum* four = sums + 4 * (fragment * FRAGMENTS_ACROSS + j);
      asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+d"(four[0]), "+d"(four[1]), "+d"(four[2]), "+d"(four[3])
          : "d"(left[0]), "d"(left[1]), "d"(left[2]), "d"(left[3]), "d"(right[j][0]), "d"(right[j][1]));
    }
  }
}

INLINE void multiply_slices(Sum sums[SUMS], const struct Schedule schedule, struct Ring* ring,
                            const struct Segment segment, uint row, uint column, const bool a_along_k,
                            const bool b_along_k) {
  const uint a_place = ring->base + place_of(row + lane_index() / 4, first_k(), a_along_k);
  const uint b_place = ring->base + place_of(column + lane_index() / 4, first_k(), b_along_k);
#pragma unroll 1
  for (uint slice = segment.begin; slice < segment.end; ++slice, step_ring(schedule, ring)) {
    const struct Reader a = {slice_offset(schedule, *ring, schedule.a) + a_place, a_along_k};
    const struct Reader b = {slice_offset(schedule, *ring, schedule.b) + b_place, b_along_k};
    const uint depth = schedule.k - slice * LINE;
    await_slice(schedule, *ring);
    // Only f32's order of k keeps each step to eight neighbours, so that the zeros at the end can be skipped.
    if (T_BYTES == 8 || depth > LINE - 8) {
      FOR_EACH (step, STEPS) multiply_step(sums, a, b, step);
    } else {
#pragma unroll 1
      for (uint step = 0; 8 * step < depth; ++step) multiply_step(sums, a, b, step);
    }
    vacate(*ring);
  }
}

INLINE void refine_stage(const struct Schedule schedule, const struct Ring ring, uint matrix) {}

#include "matmul/hopper/pipeline.h"
