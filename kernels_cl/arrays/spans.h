// How a work-item evaluates a long span of elements alone, as a CPU's thread does: LANES at a time, in loops
// that its compiler turns into vectors.
#pragma once

#include "arrays/expression.h"

// By at most what is left of the row.
INLINE void advance(Point* point, const Operands* operands, ulong count) {
  point->along[0] += count;
  FOR_EACH (axis, RANK - 1) {
    if (point->along[axis] != operands->numbers.axes[axis].extent) break;
    point->along[axis] = 0;
    ++point->along[axis + 1];
  }
}

// The whole packs among the next `count` elements, up to the end of the row.
INLINE ulong packs_ahead(Point point, const Operands* operands, ulong count) {
  return (RANK == 1 ? count : min(count, operands->numbers.axes[0].extent - point.along[0])) / LANES;
}

INLINE void evaluate_pack(Results* results, const Operands* operands, Point point) {
  Inputs inputs;
  load_pack(&inputs, operands, point);
  compute(results, LANES, &inputs, operands);
}

// Up to LANES elements of any rows, past which it moves the point. Spare lanes repeat the first.
INLINE void evaluate_ragged(Results* results, const Operands* operands, Point* point, uint count) {
  const Point first = *point;
  Inputs inputs;
#pragma unroll 1
  for (uint lane = 0; lane < LANES; ++lane) {
    load_lane(&inputs, lane, operands, lane < count ? *point : first);
    if (lane < count) advance(point, operands, 1);
  }
  compute(results, LANES, &inputs, operands);
}

// The lanes are the vector. A compiler that made one of several packs would gather their elements singly.
#if defined(__clang__) && !defined(__POLYKERN_HOST__) && !defined(__POLYKERN_CUDA__)
#define PACK_LOOP _Pragma("clang loop vectorize(disable) interleave(disable)")
#else
#define PACK_LOOP
#endif

// Runs `body` on `count` elements from an index on. It has `size` of them in `results`, after `done` others.
// The body stands twice, so that the loop over packs has a constant size and nothing else in it.
#define FOR_RESULTS(start, count, body)                                     \
  {                                                                         \
    Point point = point_at(operands, start);                                \
    for (ulong done = 0; done < (count);) {                                 \
      const ulong packs = packs_ahead(point, operands, (count) - done);     \
      PACK_LOOP for (ulong pack = 0; pack < packs; ++pack, done += LANES) { \
        const uint size = LANES;                                            \
        Results results;                                                    \
        evaluate_pack(&results, operands, point);                           \
        point.along[0] += LANES;                                            \
        body                                                                \
      }                                                                     \
      advance(&point, operands, 0);                                         \
      if (LANES == 1 || packs != 0) continue;                               \
      const uint size = min((ulong)(count) - done, (ulong)LANES);           \
      Results results;                                                      \
      evaluate_ragged(&results, operands, &point, size);                    \
      body;                                                                 \
      done += size;                                                         \
    }                                                                       \
  }
#define FOR_LANES(lane) _Pragma("unroll") for (uint lane = 0; lane < LANES; ++lane) if (lane < size)

// A work-item takes `batch` consecutive tasks, so that a short one does not pay for a work-group.
#define FOR_TASKS(tasks, batch)                 \
  for (ulong task = get_global_id(0) * (batch); \
       task < min((ulong)(tasks), (ulong)(get_global_id(0) + 1) * (batch)); ++task)
