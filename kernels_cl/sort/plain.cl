// The textbook merge sort. A pass merges sorted runs in pairs: each key finds its place by a binary search of
// the other run.
#include "sort/pass.h"

__kernel void merge(PASS_ARRAYS, ulong count, ulong run) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  const Bits key = bits_of(keys)[i];
  const bool in_second = i / run % 2 == 1;
  const ulong other = min((i / run ^ 1) * run, count);
  ulong low = other;
  for (ulong high = min(other + run, count); low < high;) {
    const ulong middle = (low + high) / 2;
    const Word rival = ordered(bits_of(keys)[middle]);
    if (in_second ? rival <= ordered(key) : rival < ordered(key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const ulong place = i - (in_second ? run : 0) + (low - other);
  bits_of(sorted)[place] = key;
#if INDEXED
  sorted_indices[place] = run == 1 ? (long)i : indices[i];
#endif
}
