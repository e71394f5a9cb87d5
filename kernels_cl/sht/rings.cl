// The Fourier stage on a GPU: a work-group of ITEMS does BATCH pairs of rings in local memory, so that each
// number crosses global memory once. It is built for one NLON, which turns the index arithmetic into
// constants.
#include "common/registers.h"
#include "sht/prelude.h"

#define Work LOCAL Pair*
#define splat(value) ((T)(value))
typedef T Lanes;

#include "sht/butterflies.h"

#define FOR_POINTS(point, lane, count)                                                                      \
  _Pragma("unroll 4") for (uint point = item_index() / BATCH, lane = item_index() % BATCH; point < (count); \
                           point += ITEMS / BATCH)
#define FOR_BUTTERFLIES(index, lane, count)                                             \
  for (uint index = item_index() / BATCH, lane = item_index() % BATCH; index < (count); \
       index += ITEMS / BATCH)
#define FOR_PASSES(pass, count) FOR_EACH (pass, PASSES)
#define finish_pass group_barrier
#define RESIDENT_GROUPS (ITEMS_PER_UNIT / ITEMS > 16 ? 16 : ITEMS_PER_UNIT / ITEMS)  // caps the registers
#define SLOTS ((NLON * BATCH + 7) / 8 * 8)

// Swizzles each run of eight, so that strides of 8, 64 and 512 fall in different banks.
INLINE uint slot_of(uint point, uint lane) {
  const uint slot = point * BATCH + lane;
  return slot ^ (((slot >> 3) ^ (slot >> 6) ^ (slot >> 9)) & 7);
}

INLINE Pair get(Work work, uint point, uint lane) { return work[slot_of(point, lane)]; }
INLINE void put(Work work, uint point, uint lane, Pair pair) { work[slot_of(point, lane)] = pair; }

INLINE Value load_value(Work work, uint point, uint lane) {
  const Pair pair = get(work, point, lane);
  return value_of(pair.re, pair.im);
}

INLINE void store_value(Work work, uint point, uint lane, Value value) {
  put(work, point, lane, pair_of(value.re, value.im));
}

#include "sht/fourier.h"

INLINE struct Sphere with_constants(struct Sphere sphere) {
  sphere.radices = RADICES;
  sphere.passes = PASSES;
  sphere.rough = ROUGH;
  sphere.nlon = NLON;
  return sphere;
}

WITH_MOST_REGISTERS KERNEL(ITEMS, RESIDENT_GROUPS) fourier_synthesis(FOURIER_PARAMETERS(T, Pair)) {
  LOCAL_ARRAY(Pair, work, SLOTS);
  synthesize_rings(work, to, from, twiddles, places, with_constants(sphere), first_level, group_index());
}

WITH_MOST_REGISTERS KERNEL(ITEMS, RESIDENT_GROUPS) fourier_analysis(FOURIER_PARAMETERS(Pair, T)) {
  LOCAL_ARRAY(Pair, work, SLOTS);
  analyze_rings(work, to, from, twiddles, places, with_constants(sphere), first_level, group_index());
}
