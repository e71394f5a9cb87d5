// The f64 product on Hopper's tensor cores, and the exact f32 product too. On an H100 they multiply f64 as
// fast as the ordinary cores do f32, with a fraction of the instructions, and a widened f32 loses nothing.
#define CAN_REFINE 0
#define ENGINE_ROUNDS_B false
#define TRANSPOSES_B false
#define ROWS_TOGETHER WARP_ROWS
#define WARP_STRIDE WARP_ROWS
#define FRAGMENT_STRIDE 16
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

// A lane's values for one row of fragments, over eight of k.
struct Values {
  T left[4];
  T right[FRAGMENTS_ACROSS][2];
};

// `a` and `b` are the lane's first addresses in a slice. The rows of a step share their values of B.
INLINE void read_values(struct Values* values, uint a, uint b, const uint step, const uint down,
                        const bool a_along_k, const bool b_along_k) {
  FOR_EACH (i, 4)
    values->left[i] = load_value(moved(a, 16 * down + i % 2 * 8, (2 * step + i / 2) * K_TURN, a_along_k));
  if (down != 0) return;
  FOR_EACH (j, FRAGMENTS_ACROSS)
    FOR_EACH (i, 2) values->right[j][i] = load_value(moved(b, 8 * j, (2 * step + i) * K_TURN, b_along_k));
}

INLINE void multiply_row(Sum* sums, const struct Values values) {
  FOR_EACH (j, FRAGMENTS_ACROSS) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+d"(sums[4 * j]), "+d"(sums[4 * j + 1]), "+d"(sums[4 * j + 2]), "+d"(sums[4 * j + 3])
        : "d"((Sum)values.left[0]), "d"((Sum)values.left[1]), "d"((Sum)values.left[2]),
          "d"((Sum)values.left[3]), "d"((Sum)values.right[j][0]), "d"((Sum)values.right[j][1]));
  }
}

// Values are read one row ahead, across slices too, which hides the wait at a stage's barrier.
//
// A stage is vacated only once its last values have been multiplied. An arrival can overtake loads that are
// still queued, and the copy engine would then overwrite what they are about to read.
INLINE void multiply_slices(Sum sums[SUMS], const struct Schedule schedule, struct Ring* ring,
                            const struct Segment segment, uint row, uint column, const bool a_along_k,
                            const bool b_along_k) {
  const uint a = ring->base + schedule.a.offset + place_of(row + lane_index() / 4, first_k(), a_along_k);
  const uint b = ring->base + schedule.b.offset + place_of(column + lane_index() / 4, first_k(), b_along_k);
  const int whole_depth = min(segment.end * LINE, schedule.k) - segment.begin * LINE;
  uint stage = ring->stage * schedule.stage_bytes;
  struct Ring last = *ring;
  struct Values next;
  await_slice(schedule, *ring);
  read_values(&next, a + stage, b + stage, 0, 0, a_along_k, b_along_k);
#pragma unroll 1
  for (int depth = whole_depth; depth > 0; depth -= LINE) {
    if (depth != whole_depth) vacate(last);
    last = *ring;
    step_ring(schedule, ring);
    FOR_EACH (step, STEPS) {
      // Only f32's order of k keeps each step to eight neighbours, so that the zeros at the end can be
      // skipped.
      if (T_BYTES == 4 && step != 0 && depth <= (int)(8 * step)) break;
      FOR_EACH (down, FRAGMENTS_DOWN) {
        const struct Values values = next;
        const uint ahead = (step * FRAGMENTS_DOWN + down + 1) % (STEPS * FRAGMENTS_DOWN);
        if (ahead == 0) {
          // After the last slice, the values read are never used.
          if (depth > LINE) await_slice(schedule, *ring);
          stage = ring->stage * schedule.stage_bytes;
        }
        read_values(&next, a + stage, b + stage, ahead / FRAGMENTS_DOWN, ahead % FRAGMENTS_DOWN, a_along_k,
                    b_along_k);
        multiply_row(sums + down * ROW_SUMS, values);
      }
    }
  }
  vacate(last);
}

INLINE void refine_stage(const struct Schedule schedule, const struct Ring ring, uint matrix) {}

#include "matmul/hopper/pipeline.h"
