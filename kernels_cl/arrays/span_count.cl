// Counts how often each bin occurs in a work-item's span, in a table of its own.
#include "arrays/spans.h"

__kernel void count(GLOBAL long* tables, ulong bins, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  GLOBAL long* const table = tables + get_global_id(0) * (bins + 1);
  // Intel's CPU runtime overruns the end of a 64-bit loop that tests with <=.
  for (ulong bin = 0; bin < bins + 1; ++bin) table[bin] = 0;
  const ulong start = get_global_id(0) * span;
  const ulong length = min(span, operands->numbers.count - start);
  FOR_RESULTS(start, length, {
    FOR_LANES (lane) ++table[min((ulong)results.first[lane], bins)];
  })
}
