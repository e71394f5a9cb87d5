// How a work-item evaluates a long span of elements alone, as a CPU's thread does: LANES at a time, in loops
// that its compiler turns into vectors.
#pragma once

#include "arrays/expression.h"

// By at most what is left of the row.
INLINE void advance(Point* point, const Operands* operands, uint count) {
  point->along[0] += count;
  FOR_EACH (axis, RANK - 1) {
    if (point->along[axis] != operands->numbers.axes[axis].extent) break;
    point->along[axis] = 0;
    ++point->along[axis + 1];
  }
}

INLINE bool starts_pack(Point point, const Operands* operands, uint count) {
  return count == LANES && (RANK == 1 || point.along[0] + LANES <= operands->numbers.axes[0].extent);
}

// The next `count` elements, from 1 to LANES, past which it moves the point. Spare lanes repeat the first.
INLINE void evaluate_next(Results* results, const Operands* operands, Point* point, uint count) {
  Inputs inputs;
  if (starts_pack(*point, operands, count)) {
    load_pack(&inputs, operands, *point);
    advance(point, operands, LANES);
  } else {
    const Point first = *point;
#pragma unroll 1
    for (uint lane = 0; lane < LANES; ++lane) {
      load_lane(&inputs, lane, operands, lane < count ? *point : first);
      if (lane < count) advance(point, operands, 1);
    }
  }
  compute(results, LANES, &inputs, operands);
}

// A loop over `count` elements from an index on, with `size` of them in `results` at a time.
#define FOR_RESULTS(start, count)                                                      \
  Point point = point_at(operands, start);                                             \
  Results results;                                                                     \
  for (ulong done = 0, size; (size = min((ulong)(count) - done, (ulong)LANES)) != 0 && \
                             (evaluate_next(&results, operands, &point, size), true);  \
       done += size)

// A work-item takes `batch` consecutive tasks, so that a short one does not pay for a work-group.
#define FOR_TASKS(tasks, batch)                 \
  for (ulong task = get_global_id(0) * (batch); \
       task < min((ulong)(tasks), (ulong)(get_global_id(0) + 1) * (batch)); ++task)
