// Evaluates a generated expression at any of its elements, LANES of them at a time. Extents, strides and
// scalars are arguments, so one build serves every size.
//
// host/arrays/device/source.cpp defines:
// - RANK: the axes that are left after merging. Axis 0 is the fastest.
// - FOR_ARRAYS(X): X(name, type) for each array that is read.
// - FOR_WALKS(X): X(index, array, type, stride, Pack) for each view that is read. A Pack holds LANES.
// - STEPS: the expression, which leaves its results in FIRST and SECOND.
#pragma once

// What is known of a walk's stride along axis 0. A transposed one is contiguous along axis 1.
#define BROADCAST 0
#define CONTIGUOUS 1
#define STRIDED 2
#define TRANSPOSED 3

typedef struct {
  ulong extent;
  ulong multiplier;  // with `shift`, it divides by the extent
  ulong shift;
} Axis;

typedef struct {
  long offset;
  long strides[RANK];
} Walk;

typedef struct {
  ulong count;
  ulong is_aligned;  // every LANES elements from a multiple of LANES on are one aligned pack in each array
  Axis axes[RANK];
  Walk walks[WALKS];
  ulong scalars[SCALARS];
} Numbers;

#define AS_MEMBER(name, t) __global const stored_##t* name;
#define AS_PARAMETER(name, t) __global const stored_##t *name,
#define AS_NAME(name, t) name,
typedef struct {
  FOR_ARRAYS(AS_MEMBER)
  Numbers numbers;
} Operands;

// A kernel's last parameters, and its first statement.
#if NUMBERS_IN_MEMORY
#define OPERAND_PARAMETERS FOR_ARRAYS(AS_PARAMETER) __global const Numbers* numbers
#define GATHER_OPERANDS const Operands all = {FOR_ARRAYS(AS_NAME) * numbers}, *const operands = &all
#else
#define OPERAND_PARAMETERS FOR_ARRAYS(AS_PARAMETER) const Numbers numbers
#define GATHER_OPERANDS const Operands all = {FOR_ARRAYS(AS_NAME) numbers}, *const operands = &all
#endif

typedef struct {
  ulong along[RANK];
} Point;

// For a dividend below 2^63, by Granlund and Montgomery's method.
INLINE ulong quotient(ulong dividend, Axis axis) {
  return mul_hi(2 * dividend, axis.multiplier) >> axis.shift;
}

INLINE Point point_at(const Operands* operands, ulong index) {
  Point point;
  FOR_EACH (axis, RANK - 1) {
    const ulong rest = quotient(index, operands->numbers.axes[axis]);
    point.along[axis] = index - rest * operands->numbers.axes[axis].extent;
    index = rest;
  }
  point.along[RANK - 1] = index;
  return point;
}

INLINE long offset_at(const Operands* operands, const uint walk, const int stride, Point point) {
  long offset = operands->numbers.walks[walk].offset;
  FOR_EACH (axis, RANK)
    offset += (long)point.along[axis] *
              (axis == 0 && stride <= CONTIGUOUS ? stride : operands->numbers.walks[walk].strides[axis]);
  return offset;
}

// A walk with no array gives its offsets.
#define READ(array, t, offset) JOIN(READ_, IS_IN_MEMORY_##array)(array, offset)
#define READ_0(array, offset) (offset)
#define READ_1(array, offset) operands->array[offset]

#define AS_INPUT(walk, array, t, stride, Pack) stored_##t input##walk[LANES];
typedef struct {
  FOR_WALKS(AS_INPUT)
  int unused;  // a struct cannot be empty
} Inputs;

typedef JOIN(value_, FIRST_TYPE) Value;
typedef JOIN(value_, SECOND_TYPE) SecondValue;
typedef struct {
  Value first[LANES];
  SecondValue second[LANES];
} Results;

typedef JOIN(stored_, OUTPUT_TYPE) Output;
#define as_output JOIN(narrowed_, OUTPUT_TYPE)

#define LOAD_LANE(walk, array, t, stride, Pack) \
  inputs->input##walk[lane] = READ(array, t, offset_at(operands, walk, stride, point));
INLINE void load_lane(Inputs* inputs, uint lane, const Operands* operands, Point point){FOR_WALKS(LOAD_LANE)}
// A GPU needs to be told that a pack is one access. A CPU's compiler finds that out, at any alignment.
#if LOADS_PACKS
#define LOAD_CONTIGUOUS_1(walk, array, t, Pack)                   \
  union {                                                         \
    Pack whole;                                                   \
    stored_##t lanes[LANES];                                      \
  } pack;                                                         \
  pack.whole = *(__global const Pack*)(operands->array + offset); \
  FOR_EACH (lane, LANES) inputs->input##walk[lane] = pack.lanes[lane];
#else
#define LOAD_CONTIGUOUS_1(walk, array, t, Pack) \
  FOR_EACH (lane, LANES) inputs->input##walk[lane] = operands->array[offset + lane];
#endif
#define LOAD_CONTIGUOUS_0(walk, array, t, Pack) \
  FOR_EACH (lane, LANES) inputs->input##walk[lane] = offset + lane;
#define LOAD_PACK(walk, array, t, stride, Pack)                                                \
  {                                                                                            \
    const long offset = offset_at(operands, walk, stride, point);                              \
    const long step = stride == BROADCAST ? 0 : operands->numbers.walks[walk].strides[0];      \
    if (stride == CONTIGUOUS) {                                                                \
      JOIN(LOAD_CONTIGUOUS_, IS_IN_MEMORY_##array)(walk, array, t, Pack)                       \
    } else {                                                                                   \
      FOR_EACH (lane, LANES) inputs->input##walk[lane] = READ(array, t, offset + lane * step); \
    }                                                                                          \
  }
// LANES elements of one row.
INLINE void load_pack(Inputs* inputs, const Operands* operands, Point point){FOR_WALKS(LOAD_PACK)}

// A CPU's compiler would take minutes over a copy of a long expression for each lane and each caller.
#if IS_LONG && !LOADS_PACKS
#define COMPUTE static __attribute__((noinline))
#define FOR_COMPUTED(lane) _Pragma("unroll 1") for (uint lane = 0; lane < LANES; ++lane)
#else
#define COMPUTE INLINE
#define FOR_COMPUTED(lane) \
  FOR_EACH (lane, LANES)   \
    if (lane < lanes)
#endif
#define STEP(t, name, expression) \
  value_##t name[LANES];          \
  FOR_COMPUTED (lane) name[lane] = expression;
// A CPU's math library has vector functions, but its compiler does not call them by itself.
#if !LOADS_PACKS && LANES % 16 == 0
#include "arrays/cpu_math.h"
#define VECTOR_STEP(t, name, call) \
  value_##t name[LANES];           \
  FOR_EACH (lane, LANES / 16) vstore16(call, lane, name);
#define ARGUMENT(name) vload16(lane, name)
#else
#define VECTOR_STEP STEP
#define ARGUMENT(name) name[lane]
#endif
#define SCALAR(t, low, high) scalar_##t(operands->numbers.scalars[low], operands->numbers.scalars[high])
// The indices have been checked already. Clamping makes sure, should they have changed since.
#define GATHER(array, t, offset, last) widened_##t(operands->array[min((ulong)(offset), (ulong)(last))])

// The first `lanes` results, where that is a constant.
COMPUTE void compute(Results* results, const uint lanes, const Inputs* inputs, const Operands* operands) {
  STEPS
  FOR_COMPUTED (lane) {
    results->first[lane] = FIRST[lane];
    results->second[lane] = SECOND[lane];
  }
}
