// One work-item, which is a CPU thread, sorts all the keys; see cached.h.
#include "sort/pass.h"

// Included after the key functions, which it uses.
#include "sort/cached.h"

KERNEL(1, 1)
sort_all(GLOBAL T* sorted, GLOBAL const T* keys, GLOBAL T* spare, GLOBAL long* indices,
         GLOBAL long* spare_indices, uint count) {
  sort_in_cache(bits_of(sorted), bits_of(keys), bits_of(spare), indices, spare_indices, INDEXED, count);
}
