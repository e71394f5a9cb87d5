// What reductions and scans accumulate. The host defines COMBINED and its IDENTITY. If it FINDS_PLACE,
// COMBINED is the comparison that wins. If it DIVIDES, the divisor is a PART: a real of the total's
// precision.
#pragma once

#include "arrays/expression.h"

// A scan with a second result starts again where that is true.
#define RESTARTS (RESULTS == 2)

typedef struct {
  Value value;
#if FINDS_PLACE
  uint place;
#elif RESTARTS
  int restarts;
#endif
} Total;

INLINE Total total_of(Value value, uint place_or_restart) {
  Total total;
  total.value = value;
#if FINDS_PLACE
  total.place = place_or_restart;
#elif RESTARTS
  total.restarts = place_or_restart;
#endif
  return total;
}

// Of a scan.
INLINE Total term_of(const Results* results, uint lane) {
#if RESTARTS
  return total_of(results->first[lane], results->second[lane]);
#else
  return total_of(results->first[lane], 0);
#endif
}

INLINE Total no_terms() { return total_of(IDENTITY, FINDS_PLACE ? UINT_MAX : 0); }

INLINE Total joined(Total earlier, Total later) {
#if FINDS_PLACE
  // NaN beats every number, and of equals the first wins.
  const bool is_first = later.place < earlier.place;
  const bool earlier_is_nan = earlier.value != earlier.value;
  const bool later_wins = later.value != later.value ? !earlier_is_nan | is_first
                                                     : COMBINED(later.value, earlier.value) |
                                                           ((later.value == earlier.value) & is_first);
  return total_of(later_wins ? later.value : earlier.value, later_wins ? later.place : earlier.place);
#elif RESTARTS
  return total_of(later.restarts ? later.value : COMBINED(earlier.value, later.value),
                  earlier.restarts | later.restarts);
#else
  return total_of(COMBINED(earlier.value, later.value), 0);
#endif
}

// The same, more cheaply, where `later` has the later place.
INLINE Total appended(Total earlier, Total later) {
#if FINDS_PLACE
  const bool later_wins = COMBINED(later.value, earlier.value) |
                          ((later.value != later.value) & (earlier.value == earlier.value));
  return total_of(later_wins ? later.value : earlier.value, later_wins ? later.place : earlier.place);
#else
  return joined(earlier, later);
#endif
}

// The elements are taken as the shape (outer, terms, inner), and the terms in `splits` runs of `span`.
typedef struct {
  ulong outer;
  ulong terms;
  ulong inner;
  ulong splits;
  ulong span;
} Box;

// Writes a result from the totals of its one split, or from those of all, whose place is then a split.
INLINE Output finished(Total total, __global const Total* of_splits, ulong stride, Box box, PART divisor) {
#if FINDS_PLACE
  return box.splits == 1 ? total.place : total.place * box.span + of_splits[total.place * stride].place;
#elif DIVIDES
  return as_output(total.value / divisor);
#else
  return as_output(total.value);
#endif
}
