// The pass of tiles.h for any GPU: a crew (an emulated warp) of 32 uses work-group barriers.
#include "sort/pass.h"

#define NEEDS_MASKS 1
#define CREW_IS_WARP 0
#define crew_barrier group_barrier

// A bit for each of the crew's work-items that has this digit.
INLINE uint peers_with(uint digit, LOCAL uint* masks) {
  atomic_or(masks + digit, 1U << item_index() % 32);
  crew_barrier();
  return masks[digit];
}

#include "sort/tiles.h"
