// The pass of tiles.h for NVIDIA's GPUs, where a crew is a warp.
#include "sort/pass.h"

#define NEEDS_MASKS (!VOTES)
#define CREW_IS_WARP 1

INLINE void crew_barrier() { asm volatile("bar.warp.sync -1;" ::: "memory"); }

// A bit for each lane that has this digit. A ballot on each bit is faster than the match instruction, whose
// time grows with the number of different digits.
INLINE uint peers_with(uint digit, LOCAL uint* masks) {
#if VOTES
  uint peers = ~0U;
  FOR_EACH (bit, 8) {
    uint alike;
    asm volatile(
        "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, -1; "
        "@!set not.b32 %0, %0; }"
        : "=r"(alike)
        : "r"(digit), "r"(1U << bit));
    peers &= alike;
  }
  return peers;
#else
  atomic_or(masks + digit, 1U << item_index() % 32);
  crew_barrier();
  return masks[digit];
#endif
}

// Two sums at once, one in each half.
INLINE ulong sum_up_to_lane(ulong value) {
  uint halves[2] = {(uint)value, (uint)(value >> 32)};
  FOR_EACH (step, 5) {
    FOR_EACH (i, 2) {
      asm volatile(
          "{ .reg .pred valid; .reg .u32 other; shfl.sync.up.b32 other|valid, %0, %1, 0, -1; "
          "@valid add.u32 %0, %0, other; }"
          : "+r"(halves[i])
          : "r"(1U << step));
    }
  }
  return upsample(halves[1], halves[0]);
}

#include "sort/tiles.h"
