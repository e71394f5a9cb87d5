// How a GPU's work-item evaluates an expression: in packs of up to 16 bytes, or where those would not be
// aligned, one element at a time.
#pragma once

#include "arrays/expression.h"

typedef union {
  OUTPUT_PACK whole;
  Output lanes[LANES];
} OutputPack;

// Needs `is_aligned`, and an index that is a multiple of LANES.
INLINE void evaluate_pack(Results* results, const Operands* operands, ulong index) {
  Inputs inputs;
  load_pack(&inputs, operands, point_at(operands, index));
  compute(results, LANES, &inputs, operands);
}

// In lane 0.
INLINE void evaluate_one(Results* results, const Operands* operands, ulong index) {
  Inputs inputs;
  load_lane(&inputs, 0, operands, point_at(operands, index));
  compute(results, 1, &inputs, operands);
}

// Any LANES elements from an index on. Those past the end repeat the last.
INLINE void evaluate_lanes(Results* results, const Operands* operands, ulong index, const bool is_pack) {
  Inputs inputs;
  if (is_pack) {
    load_pack(&inputs, operands, point_at(operands, index));
  } else {
    FOR_EACH (lane, LANES)
      load_lane(&inputs, lane, operands, point_at(operands, min(index + lane, operands->numbers.count - 1)));
  }
  compute(results, LANES, &inputs, operands);
}
