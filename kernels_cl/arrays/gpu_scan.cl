// Scans the middle axis of (outer, terms, inner). A crew takes one split of one column, a tile at a time. It
// loads and stores side by side, and trades terms through local memory so that each member scans a run of
// ITEM_TERMS in registers. That number is odd, which avoids bank conflicts.
//
// With several splits, a first launch leaves their totals for the second.
#include "arrays/fold.h"
#include "arrays/packs.h"
#include "common/registers.h"

#include "arrays/crew.h"

WITH_MOST_REGISTERS KERNEL(GROUP, 1) scan(GLOBAL Output* result, GLOBAL Total* totals, Box box,
                                          uint crew_bits, int writes, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Total, staged, GROUP * ITEM_TERMS);
  LOCAL_ARRAY(Total, room, GROUP);
  const uint crew = 1 << crew_bits;
  const uint member = item_index() & (crew - 1);
  const ulong tasks = box.outer * box.splits * box.inner;
  const ulong wanted = ((ulong)group_index() * GROUP + item_index()) >> crew_bits;
  const ulong task = min(wanted, tasks - 1);  // a spare crew repeats the last, and writes nothing
  const ulong run = box.inner == 1 ? task : task / box.inner;
  const ulong column = task - run * box.inner;
  const ulong slab = box.outer == 1 ? 0 : run / box.splits;
  const uint split = run - slab * box.splits;
  const ulong start = (slab * box.terms + split * box.span) * box.inner + column;
  const uint count = min(box.span, box.terms - split * box.span);

  Total carry = no_terms();
  if (writes && box.splits > 1) {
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
    const Total before = joined(carry, in_tile);
    carry = joined(carry, whole);
    FOR_EACH (i, ITEM_TERMS) own_run[i] = joined(before, terms[i]);
    group_barrier();
    const uint written = writes && wanted < tasks ? count : 0;
    FOR_EACH (i, ITEM_TERMS) {
      const uint place = done + member + (i << crew_bits);
      if (place < written) result[start + place * box.inner] = as_output(side_by_side[i << crew_bits].value);
    }
  }
  if (!writes && wanted < tasks && member == 0) totals[task] = carry;
}

#if USES_WARPS

#include "arrays/look_back.h"

// Long rows in one launch, which reads the terms once. A tile waits for those before it, and memory is kept
// busy only if many terms are in flight meanwhile, so they stay in registers: each warp holds ITEM_PACKS runs
// of packs. `board` has the next ticket, and then `posts_per_row` posts for each row.
WITH_MOST_REGISTERS KERNEL(GROUP, 1) scan_rows(GLOBAL Output* result, GLOBAL ulong* board, ulong terms,
                                               uint tiles, uint posts_per_row, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Total, room, GROUP / WARP);
  LOCAL_ARRAY(Total, of_levels, 7);
  LOCAL_ARRAY(uint, ticket, 1);
  if (item_index() == 0) *ticket = atomic_inc((GLOBAL uint*)board);
  group_barrier();
  const uint row = *ticket / tiles;
  const uint tile = *ticket - row * tiles;
  const ulong tile_start = (ulong)tile * (GROUP * ITEM_PACKS * LANES);
  const bool is_packed = operands->numbers.is_aligned && tile_start + GROUP * ITEM_PACKS * LANES <= terms;
  const ulong first = tile_start + (item_index() / WARP * WARP * ITEM_PACKS + item_index() % WARP) * LANES;

  Results results[ITEM_PACKS];
  if (is_packed) {
    FOR_EACH (pack, ITEM_PACKS)
      evaluate_lanes(results + pack, operands, row * terms + first + pack * WARP * LANES, true);
  } else {
    FOR_EACH (pack, ITEM_PACKS)
      evaluate_lanes(results + pack, operands, row * terms + first + pack * WARP * LANES, false);
  }
  Total totals[ITEM_PACKS][LANES];
  Total of_warp = no_terms();
  FOR_EACH (pack, ITEM_PACKS) {
    Total* const own = totals[pack];
    own[0] = term_of(results + pack, 0);
    FOR_EACH (lane, LANES - 1) own[lane + 1] = joined(own[lane], term_of(results + pack, lane + 1));
    Total of_run;
    const Total before = joined(of_warp, scan_crew(own[LANES - 1], WARP, &of_run, room));
    FOR_EACH (lane, LANES) own[lane] = joined(before, own[lane]);
    of_warp = joined(of_warp, of_run);
  }
  Total of_tile;
  const Total in_tile = scan_warps(of_warp, GROUP, &of_tile, room);
  const Total before =
      joined(look_back(board + 1 + (ulong)row * posts_per_row * POST_WORDS, tile, tiles, of_tile, of_levels),
             in_tile);

  GLOBAL Output* const to = result + row * terms + first;
  FOR_EACH (pack, ITEM_PACKS) {
    OutputPack outputs;
    FOR_EACH (lane, LANES) outputs.lanes[lane] = as_output(joined(before, totals[pack][lane]).value);
    if (is_packed) *(GLOBAL OUTPUT_PACK*)(to + pack * WARP * LANES) = outputs.whole;
    FOR_EACH (lane, LANES)
      if (!is_packed && first + pack * WARP * LANES + lane < terms)
        to[pack * WARP * LANES + lane] = outputs.lanes[lane];
  }
}

#endif
