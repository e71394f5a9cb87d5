// Each work-item is a CPU thread that takes one block of keys; see blocks.h.
#include "sort/pass.h"

// Non-temporal stores where the compiler has them, which avoid reading what is about to be overwritten.
#if defined(__clang__) && defined(__x86_64__)
#define store_line(value, to) __builtin_nontemporal_store(value, to)
#define finish_stores() __sync_synchronize()  // inline assembly crashes PoCL 5
#else
#define store_line(value, to) (*(to) = (value))
#define finish_stores()
#endif

// Buffers are aligned to the largest vector.
#define copy_queue(to, from) \
  FOR_EACH (line, sizeof(from) / 64) store_line(((const uint16*)(from))[line], (GLOBAL uint16*)(to) + line)

#include "sort/blocks.h"

KERNEL(1, 1) count_digits(GLOBAL ulong* counts, GLOBAL const T* keys, ulong count, uint shift) {
  count_block(counts, bits_of(keys), get_group_id(0), get_num_groups(0), count, shift);
}

KERNEL(1, 1) scatter(PASS_ARRAYS, GLOBAL const ulong* counts, ulong count, uint shift) {
#if !INDEXED
  GLOBAL long* const sorted_indices = 0;
  GLOBAL const long* const indices = 0;
#endif
  scatter_block(bits_of(sorted), bits_of(keys), sorted_indices, indices, INDEXED, counts, get_group_id(0),
                get_num_groups(0), count, shift);
  finish_stores();
}
