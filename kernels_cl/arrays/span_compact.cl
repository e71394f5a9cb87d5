// Keeps the elements where a mask is true, in order. A work-item counts those of its span, and once the host
// has sized the result, writes them.
#include "arrays/spans.h"

__kernel void count_kept(GLOBAL ulong* counts, GLOBAL ulong* for_host, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  const ulong start = get_global_id(0) * span;
  ulong count = 0;
  FOR_RESULTS (start, min(span, operands->numbers.count - start)) {
    uint in_pack = 0;
    FOR_EACH (lane, LANES) in_pack += results.second[lane] & (lane < size);
    count += in_pack;
  }
  counts[get_global_id(0)] = for_host[get_global_id(0)] = count;
}

__kernel void compact(GLOBAL Output* result, GLOBAL const ulong* counts, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  const ulong start = get_global_id(0) * span;
  ulong written = 0;
  for (uint earlier = 0; earlier < get_global_id(0); ++earlier) written += counts[earlier];
  const ulong limit = written + counts[get_global_id(0)];
  FOR_RESULTS (start, min(span, operands->numbers.count - start)) {
    // Every element is written, and one that is not kept is overwritten: a branch would be mispredicted.
    for (uint lane = 0; lane < size && written < limit; ++lane) {
      result[written] = as_output(results.first[lane]);
      written += results.second[lane];
    }
  }
}
