// Keeps the elements where a mask is true, in order. `count_kept` counts them in each work-group's span, from
// which the host sizes the result. `compact` then writes each tile's as one run, through local memory.
#include "arrays/packs.h"

// A tile has four packs for each work-item, and a total four counts of 16 bits, so that one scan places all.
#define PACKS 4
#define TILE (GROUP * PACKS * LANES)
typedef ulong Total;
INLINE Total no_terms() { return 0; }
INLINE Total joined(Total earlier, Total later) { return earlier + later; }
#include "arrays/crew.h"

// Returns a bit for each element that is kept.
INLINE ulong evaluate_tile(Results* results, const Operands* operands, ulong corner) {
  const uint size = min(operands->numbers.count - corner, (ulong)TILE);
  if (operands->numbers.is_aligned && size == TILE) {
    FOR_EACH (pack, PACKS)
      evaluate_lanes(results + pack, operands, corner + (pack * GROUP + item_index()) * LANES, true);
  } else {
    FOR_EACH (pack, PACKS)
      evaluate_lanes(results + pack, operands, corner + (pack * GROUP + item_index()) * LANES, false);
  }
  ulong kept = 0;
  FOR_EACH (pack, PACKS) {
    uint bits = 0;
    FOR_EACH (lane, LANES)
      bits |= (results[pack].second[lane] & ((pack * GROUP + item_index()) * LANES + lane < size)) << lane;
    kept |= (ulong)bits << 16 * pack;
  }
  return kept;
}

// `for_host` may be in the host's memory, where the next kernel should not have to look.
KERNEL(GROUP, 1) count_kept(GLOBAL ulong* counts, GLOBAL ulong* for_host, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Total, room, GROUP);
  const ulong stop = min((group_index() + 1) * span, operands->numbers.count);
  Total count = 0;
  for (ulong corner = group_index() * span; corner < stop; corner += TILE) {
    Results results[PACKS];
    count += popcount(evaluate_tile(results, operands, corner));
  }
  count = fold_crew(count, GROUP, 1, room);
  if (item_index() == 0) counts[group_index()] = for_host[group_index()] = count;
}

KERNEL(GROUP, 1) compact(GLOBAL Output* result, GLOBAL const ulong* counts, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Total, room, GROUP);
  LOCAL_ARRAY(Output, staged, TILE);
  // The last spans go first, while the cache still has them from the count.
  const uint own = (uint)get_num_groups(0) - 1 - group_index();
  Total written = 0;
  for (uint earlier = item_index(); earlier < own; earlier += GROUP) written += counts[earlier];
  scan_crew(written, GROUP, &written, room);
  // Should the mask have changed since it was counted, no other span's elements are overwritten.
  const ulong limit = written + counts[own];

  const ulong stop = min((own + 1) * span, operands->numbers.count);
  for (ulong corner = own * span; corner < stop; corner += TILE) {
    Results results[PACKS];
    const ulong kept = evaluate_tile(results, operands, corner);
    Total mine = 0;
    FOR_EACH (pack, PACKS) mine |= (ulong)popcount((uint)(ushort)(kept >> 16 * pack)) << 16 * pack;
    Total whole;
    const Total before = scan_crew(mine, GROUP, &whole, room);
    uint size = 0;
    FOR_EACH (pack, PACKS) {
      uint place = size + (ushort)(before >> 16 * pack);
      FOR_EACH (lane, LANES)
        if (kept >> (16 * pack + lane) & 1) staged[place++] = as_output(results[pack].first[lane]);
      size += (ushort)(whole >> 16 * pack);
    }
    group_barrier();
    size = min((ulong)size, limit - written);
    for (uint place = item_index(); place < size; place += GROUP) result[written + place] = staged[place];
    written += size;
  }
}
