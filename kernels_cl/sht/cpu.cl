// Each work-item is a CPU thread that does one order (blocks.h), or a vector of ring pairs (fourier.h).
// CAPACITY is at least nlon and nlat + 32.
#include "sht/prelude.h"

#define BATCH LANES
#define Work T*
#define splat(value) ((vector)((T)(value)))
#define load_lanes(from) load_vector(0, from)
#define store_lanes(value, to) store_vector(value, 0, to)
typedef vector Lanes;

// clang-format off
#include "sht/butterflies.h"
#include "sht/one_thread.h"
#include "sht/fourier.h"
#include "sht/blocks.h"
#include "sht/thin.h"
// clang-format on

// Long and short orders alternate, because drivers give each thread a run of work-groups.
INLINE uint order_of_group(uint first_order, uint orders) {
  return first_order + (group_index() % 2 == 0 ? group_index() / 2 : orders - 1 - group_index() / 2);
}

KERNEL(1, 1) legendre_synthesis(LEGENDRE_PARAMETERS) {
  T packed[CAPACITY * LINE] __attribute__((aligned(64)));
  transform_order_on_core(packed, to, from, table, weights, sphere, order_of_group(first_order, orders),
                          true);
}

KERNEL(1, 1) legendre_analysis(LEGENDRE_PARAMETERS) {
  T packed[CAPACITY * LINE] __attribute__((aligned(64)));
  transform_order_on_core(packed, to, from, table, weights, sphere, order_of_group(first_order, orders),
                          false);
}

KERNEL(1, 1) fourier_synthesis(FOURIER_PARAMETERS(T, Pair)) {
  T work[CAPACITY * LINE] __attribute__((aligned(64)));
  synthesize_rings(work, to, from, twiddles, places, sphere, first_level, group_index());
}

KERNEL(1, 1) fourier_analysis(FOURIER_PARAMETERS(Pair, T)) {
  T work[CAPACITY * LINE] __attribute__((aligned(64)));
  analyze_rings(work, to, from, twiddles, places, sphere, first_level, group_index());
}
