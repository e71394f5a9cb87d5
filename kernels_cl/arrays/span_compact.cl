// Keeps the elements where a mask is true, in order. A work-item counts those of its span, and once the host
// has sized the result, writes them.
#include "arrays/spans.h"

__kernel void count_kept(GLOBAL ulong* counts, GLOBAL ulong* for_host, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  const ulong start = get_global_id(0) * span;
  const ulong length = min(span, operands->numbers.count - start);
  ulong count = 0;
  FOR_RESULTS(start, length, {
    uint in_pack = 0;
    FOR_LANES (lane) in_pack += results.second[lane];
    count += in_pack;
  })
  counts[get_global_id(0)] = for_host[get_global_id(0)] = count;
}

// Every element is written, and one that is not kept is overwritten: a branch would be mispredicted.
#define KEEP(lane)                                    \
  {                                                   \
    result[written] = as_output(results.first[lane]); \
    written += results.second[lane];                  \
  }

__kernel void compact(GLOBAL Output* result, GLOBAL const ulong* counts, ulong span, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  const ulong start = get_global_id(0) * span;
  const ulong length = min(span, operands->numbers.count - start);
  ulong written = 0;
  for (uint earlier = 0; earlier < get_global_id(0); ++earlier) written += counts[earlier];
  const ulong limit = written + counts[get_global_id(0)];
  FOR_RESULTS(start, length, {
    if (limit - written >= LANES) {
      FOR_LANES (lane) KEEP(lane)
    } else {
      for (uint lane = 0; lane < size && written < limit; ++lane) KEEP(lane)
    }
  })
}
