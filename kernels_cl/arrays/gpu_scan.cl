// Scans the middle axis of (outer, terms, inner). A crew takes one split of one column, a tile at a time. It
// loads and stores side by side, and trades terms through local memory so that each member scans a run of
// ITEM_TERMS in registers. That number is odd, which avoids bank conflicts.
//
// With several splits, a first launch leaves their totals for the second. On NVIDIA each tile of a long row is
// a split that looks back instead, and the terms are read once.
#include "arrays/fold.h"
#include "arrays/packs.h"

#include "arrays/crew.h"
#if USES_WARPS
#include "arrays/look_back.h"
#endif

#define FINDS_TOTALS 0
#define WRITES 1
#define LOOKS_BACK 2

// To look back, `totals` holds the next ticket, and then `posts_per_column` posts for each column.
KERNEL(GROUP, 1)
scan(GLOBAL Output* result, GLOBAL Total* totals, Box box, uint crew_bits, uint mode, uint posts_per_column, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Total, staged, GROUP * ITEM_TERMS);
  LOCAL_ARRAY(Total, room, GROUP);
  uint group = group_index();
#if USES_WARPS
  LOCAL_ARRAY(uint, ticket, 1);
  LOCAL_ARRAY(Total, of_levels, 7);
  if (mode == LOOKS_BACK) {
    if (item_index() == 0) *ticket = atomic_inc((GLOBAL uint*)totals);
    group_barrier();
    group = *ticket;
  }
#endif
  const uint crew = 1 << crew_bits;
  const uint member = item_index() & (crew - 1);
  const ulong tasks = box.outer * box.splits * box.inner;
  const ulong wanted = ((ulong)group * GROUP + item_index()) >> crew_bits;
  const ulong task = min(wanted, tasks - 1);  // a spare crew repeats the last, and writes nothing
  const ulong run = box.inner == 1 ? task : task / box.inner;
  const ulong column = task - run * box.inner;
  const ulong slab = box.outer == 1 ? 0 : run / box.splits;
  const uint split = run - slab * box.splits;
  const ulong start = (slab * box.terms + split * box.span) * box.inner + column;
  const uint count = min(box.span, box.terms - split * box.span);

  Total carry = no_terms();
  if (mode == WRITES && box.splits > 1) {
    const uint share = (split + crew - 1) >> crew_bits;
    for (uint earlier = member * share; earlier < min(split, (member + 1) * share); ++earlier)
      carry = joined(carry, totals[task - (split - earlier) * box.inner]);
    scan_crew(carry, crew, &carry, room);
  }

  LOCAL Total* const side_by_side = staged + (item_index() - member) * ITEM_TERMS + member;
  LOCAL Total* const own_run = staged + item_index() * ITEM_TERMS;
  for (uint done = 0; done < box.span; done += crew * ITEM_TERMS) {
    // Terms past the end repeat the last. Nothing that is used depends on them.
    Total terms[ITEM_TERMS];
    FOR_EACH (i, ITEM_TERMS) {
      Results results;
      evaluate_one(&results, operands, start + min(done + member + (i << crew_bits), count - 1) * box.inner);
      terms[i] = term_of(&results, 0);
    }
    FOR_EACH (i, ITEM_TERMS) side_by_side[i << crew_bits] = terms[i];
    group_barrier();
    FOR_EACH (i, ITEM_TERMS) terms[i] = i == 0 ? own_run[0] : joined(terms[i == 0 ? 0 : i - 1], own_run[i]);
    Total whole;
    const Total in_tile = scan_crew(terms[ITEM_TERMS - 1], crew, &whole, room);
#if USES_WARPS
    if (mode == LOOKS_BACK) {
      GLOBAL ulong* const posts = (GLOBAL ulong*)totals + 1 + (slab * box.inner + column) * posts_per_column * POST_WORDS;
      carry = look_back(posts, split, box.splits, whole, of_levels);
    }
#endif
    const Total before = joined(carry, in_tile);
    carry = joined(carry, whole);
    FOR_EACH (i, ITEM_TERMS) own_run[i] = joined(before, terms[i]);
    group_barrier();
    const uint written = mode != FINDS_TOTALS && wanted < tasks ? count : 0;
    FOR_EACH (i, ITEM_TERMS) {
      const uint place = done + member + (i << crew_bits);
      if (place < written) result[start + place * box.inner] = as_output(side_by_side[i << crew_bits].value);
    }
  }
  if (mode == FINDS_TOTALS && wanted < tasks && member == 0) totals[task] = carry;
}
