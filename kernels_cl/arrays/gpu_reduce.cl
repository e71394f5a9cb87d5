// Reduces the middle axis of (outer, terms, inner). A crew shares the terms of one split. If there are
// several splits, `finish` folds their totals, so the order of the additions is the same in every run.
#include "arrays/fold.h"
#include "arrays/packs.h"

#include "arrays/crew.h"

// Told the group's size, the assembler for these cards spills to fit one more group.
#if NVIDIA_SM == 70 || NVIDIA_SM == 80 || NVIDIA_SM == 100
#define REDUCING_KERNEL __kernel void
#else
#define REDUCING_KERNEL KERNEL(GROUP, 1)
#endif

INLINE void deliver(Total total, GLOBAL Output* result, GLOBAL Total* totals, ulong index, Box box,
                    PART divisor) {
  if (box.splits == 1) {
    result[index] = finished(total, totals, 0, box, divisor);
  } else {
    totals[index] = total;
  }
}

// For an `inner` of 1: a crew's members are neighbours, and read packs of terms.
REDUCING_KERNEL
reduce_rows(GLOBAL Output* result, GLOBAL Total* totals, Box box, PART divisor, uint crew_bits,
            OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Total, room, GROUP);
  const uint crew = 1 << crew_bits;
  const uint member = item_index() & (crew - 1);
  const ulong task = ((ulong)group_index() * GROUP + item_index()) >> crew_bits;
  const bool has_task = task < box.outer * box.splits;
  const ulong row = box.splits == 1 ? task : task / box.splits;
  const ulong skipped = (task - row * box.splits) * box.span;
  const ulong start = row * box.terms + skipped;
  const uint count = has_task ? min(box.span, box.terms - skipped) : 0;
  const uint packs = operands->numbers.is_aligned ? count / LANES : 0;

  Total total = no_terms();
  Results results;
  const uint pack_turns = (packs + crew - 1 - member) >> crew_bits;
#pragma unroll UNROLL
  for (uint turn = 0; turn < pack_turns; ++turn) {
    const uint place = (member + (turn << crew_bits)) * LANES;
    evaluate_pack(&results, operands, start + place);
    Total of_pack = total_of(results.first[0], place);
    FOR_EACH (lane, LANES - 1)
      of_pack = appended(of_pack, total_of(results.first[lane + 1], place + lane + 1));
    total = joined(total, of_pack);
  }
  const uint single_turns = (count - packs * LANES + crew - 1 - member) >> crew_bits;
#pragma unroll 2 * UNROLL
  for (uint turn = 0; turn < single_turns; ++turn) {
    const uint place = packs * LANES + member + (turn << crew_bits);
    evaluate_one(&results, operands, start + place);
    total = joined(total, total_of(results.first[0], place));
  }
  total = fold_crew(total, crew, 1, room);
  if (has_task && member == 0) deliver(total, result, totals, task, box, divisor);
}

// A work-group is `across` neighbouring columns of `lanes` each, times a crew, times as many tasks as are
// left.
typedef struct {
  uint member;
  ulong column;
  ulong task;
} Seat;

INLINE Seat seat_of(uint across_bits, uint crew_bits, uint lanes, ulong inner) {
  const uint bands = (inner + (lanes << across_bits) - 1) / (lanes << across_bits);
  const Seat seat = {
      item_index() >> across_bits & ((1 << crew_bits) - 1),
      (((ulong)(group_index() % bands) << across_bits) + (item_index() & ((1 << across_bits) - 1))) * lanes,
      ((ulong)(group_index() / bands) * GROUP + item_index()) >> (across_bits + crew_bits)};
  return seat;
}

// Otherwise a work-item has a pack of columns, or one.
REDUCING_KERNEL
reduce_columns(GLOBAL Output* result, GLOBAL Total* totals, Box box, PART divisor, uint crew_bits,
               uint across_bits, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Total, room, GROUP);
  const uint lanes = operands->numbers.is_aligned ? LANES : 1;
  const Seat seat = seat_of(across_bits, crew_bits, lanes, box.inner);
  const bool has_task = seat.task < box.outer * box.splits && seat.column < box.inner;
  const ulong slab = box.splits == 1 ? seat.task : seat.task / box.splits;
  const ulong skipped = (seat.task - slab * box.splits) * box.span;
  const ulong start = (slab * box.terms + skipped) * box.inner + seat.column;
  const uint count = has_task ? min(box.span, box.terms - skipped) : 0;
  const uint turns = (count + (1 << crew_bits) - 1 - seat.member) >> crew_bits;

  Total columns[LANES];
  FOR_EACH (lane, LANES) columns[lane] = no_terms();
  Results results;
  if (lanes == LANES) {
#pragma unroll UNROLL
    for (uint turn = 0; turn < turns; ++turn) {
      const uint place = seat.member + (turn << crew_bits);
      evaluate_pack(&results, operands, start + place * box.inner);
      FOR_EACH (lane, LANES) columns[lane] = joined(columns[lane], total_of(results.first[lane], place));
    }
  } else {
#pragma unroll 2 * UNROLL
    for (uint turn = 0; turn < turns; ++turn) {
      const uint place = seat.member + (turn << crew_bits);
      evaluate_one(&results, operands, start + place * box.inner);
      columns[0] = joined(columns[0], total_of(results.first[0], place));
    }
  }
  // The totals move down, so that this loop need not be unrolled to keep them in registers.
#pragma unroll 1
  for (uint done = 0; done < lanes; ++done) {
    const Total total = fold_crew(columns[0], 1 << crew_bits, 1 << across_bits, room);
    if (has_task && seat.member == 0)
      deliver(total, result, totals, seat.task * box.inner + seat.column + done, box, divisor);
    FOR_EACH (lane, LANES - 1) columns[lane] = columns[lane + 1];
  }
}

KERNEL(GROUP, 1)
finish(GLOBAL Output* result, GLOBAL const Total* totals, Box box, PART divisor, uint crew_bits,
       uint across_bits) {
  LOCAL_ARRAY(Total, room, GROUP);
  const Seat seat = seat_of(across_bits, crew_bits, 1, box.inner);
  const bool has_task = seat.task < box.outer && seat.column < box.inner;
  GLOBAL const Total* const mine = totals + (has_task ? seat.task * box.splits * box.inner + seat.column : 0);
  Total total = no_terms();
  for (uint split = seat.member; has_task && split < box.splits; split += 1 << crew_bits)
    total = joined(total, total_of(mine[split * box.inner].value, split));
  total = fold_crew(total, 1 << crew_bits, 1 << across_bits, room);
  if (has_task && seat.member == 0)
    result[seat.task * box.inner + seat.column] = finished(total, mine, box.inner, box, divisor);
}
