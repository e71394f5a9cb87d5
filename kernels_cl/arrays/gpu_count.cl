// Counts how often each bin occurs. A work-group counts in local memory if the bins fit, and then adds to the
// table, which starts as zeros.
#include "arrays/packs.h"

// Not every device has 64-bit atomics, so a count is two words, the low one first.
INLINE void add_to_count(GLOBAL uint* table, ulong bin, uint amount) {
  if (atomic_add(table + 2 * bin, amount) > UINT_MAX - amount) atomic_inc(table + 2 * bin + 1);
}

INLINE void tally(GLOBAL uint* table, LOCAL uint* own, ulong bins, Value value) {
  const ulong bin = min((ulong)value, bins);
  if (bins <= LOCAL_BINS) {
    atomic_inc(own + (uint)bin);
  } else {
    add_to_count(table, bin, 1);
  }
}

// `span` is a multiple of the tile.
#define PACKS 4
#define TILE (GROUP * PACKS * LANES)
KERNEL(GROUP, 1) count(GLOBAL uint* table, ulong bins, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(uint, own, LOCAL_BINS + 1);
  const uint own_bins = bins <= LOCAL_BINS ? bins + 1 : 0;
  for (uint bin = item_index(); bin < own_bins; bin += GROUP) own[bin] = 0;
  group_barrier();

  const ulong stop = min((group_index() + 1) * span, operands->numbers.count);
  ulong corner = group_index() * span;
  for (; operands->numbers.is_aligned && corner + TILE <= stop; corner += TILE) {
    Results results[PACKS];
    FOR_EACH (pack, PACKS)
      evaluate_pack(results + pack, operands, corner + (pack * GROUP + item_index()) * LANES);
    FOR_EACH (pack, PACKS)
      FOR_EACH (lane, LANES) tally(table, own, bins, results[pack].first[lane]);
  }
  for (; corner < stop; corner += GROUP * PACKS) {
    Results results[PACKS];
    FOR_EACH (turn, PACKS)
      evaluate_one(results + turn, operands, min(corner + turn * GROUP + item_index(), stop - 1));
    FOR_EACH (turn, PACKS)
      if (corner + turn * GROUP + item_index() < stop) tally(table, own, bins, results[turn].first[0]);
  }
  group_barrier();
  for (uint bin = item_index(); bin < own_bins; bin += GROUP) {
    if (own[bin] != 0) add_to_count(table, bin, own[bin]);
  }
}
