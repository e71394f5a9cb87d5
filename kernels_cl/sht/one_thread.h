// The working space of fourier.h where one thread does a whole batch: for each point, BATCH real parts and
// then BATCH imaginary parts. The includer provides Work, a pointer to T, and load_lanes and store_lanes.

#define FOR_POINTS(point, lane, count)           \
  for (uint point = 0; point < (count); ++point) \
    FOR_EACH (lane, BATCH)
#define FOR_BUTTERFLIES(index, lane, count) for (uint index = 0, lane = 0; index < (count); ++index)
#define FOR_PASSES(pass, count) for (uint pass = 0; pass < (count); ++pass)
#define finish_pass()

INLINE Pair get(Work work, ulong point, uint lane) {
  return pair_of(work[2 * point * BATCH + lane], work[(2 * point + 1) * BATCH + lane]);
}

INLINE void put(Work work, ulong point, uint lane, Pair pair) {
  work[2 * point * BATCH + lane] = pair.re;
  work[(2 * point + 1) * BATCH + lane] = pair.im;
}

INLINE Value load_value(Work work, ulong point, uint lane) {
  return value_of(load_lanes(work + 2 * point * BATCH + lane),
                  load_lanes(work + (2 * point + 1) * BATCH + lane));
}

INLINE void store_value(Work work, ulong point, uint lane, Value value) {
  store_lanes(value.re, work + 2 * point * BATCH + lane);
  store_lanes(value.im, work + (2 * point + 1) * BATCH + lane);
}
