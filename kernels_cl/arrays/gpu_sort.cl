// The order of short rows of unsigned keys, by a bitonic sort in local memory. A row is padded to a power of
// two, and a work-group takes as many as fill SHORT_ROW. Ties go by index, which makes the sort stable.
#include "arrays/packs.h"

KERNEL(GROUP, 1)
sort_rows(GLOBAL long* order, ulong rows, uint length, uint padded_bits, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  LOCAL_ARRAY(Value, keys, SHORT_ROW);
  LOCAL_ARRAY(ushort, indices, SHORT_ROW);
  const uint padded = 1 << padded_bits;
  const ulong first_row = (ulong)group_index() * (SHORT_ROW >> padded_bits);
  for (uint slot = item_index(); slot < SHORT_ROW; slot += GROUP) {
    const ulong row = first_row + (slot >> padded_bits);
    const uint index = slot & (padded - 1);
    Results results;
    results.first[0] = (Value)-1;
    if (row < rows && index < length) evaluate_one(&results, operands, row * length + index);
    keys[slot] = results.first[0];
    indices[slot] = index;
  }
  // The first step of each merge pairs mirror images, so that every run ascends.
  for (uint run = 1; run < padded; run *= 2) {
    for (uint distance = run; distance != 0; distance /= 2) {
      group_barrier();
      for (uint pair = item_index(); pair < SHORT_ROW / 2; pair += GROUP) {
        const uint low = 2 * pair - (pair & (distance - 1));
        const uint high = low ^ (distance == run ? 2 * run - 1 : distance);
        const Value low_key = keys[low], high_key = keys[high];
        const ushort low_index = indices[low], high_index = indices[high];
        if (low_key < high_key || (low_key == high_key && low_index < high_index)) continue;
        keys[low] = high_key;
        keys[high] = low_key;
        indices[low] = high_index;
        indices[high] = low_index;
      }
    }
  }
  group_barrier();
  for (uint slot = item_index(); slot < SHORT_ROW; slot += GROUP) {
    const ulong row = first_row + (slot >> padded_bits);
    const uint index = slot & (padded - 1);
    if (row < rows && index < length) order[row * length + index] = indices[slot];
  }
}
