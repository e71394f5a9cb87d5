// Each work-item is a CPU thread that does one order (blocks.h or recurrence.h), or a vector of ring pairs
// (fourier.h). CAPACITY is at least nlon and nlat + 32.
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
// clang-format on

// Long and short orders alternate, because drivers give each thread a run of work-groups.
INLINE uint order_of_group(uint first_order, uint orders) {
  return first_order + (group_index() % 2 == 0 ? group_index() / 2 : orders - 1 - group_index() / 2);
}

KERNEL(1, 1) legendre_synthesis(LEGENDRE_PARAMETERS) {
  T packed[CAPACITY * LINE] __attribute__((aligned(64)));
  synthesize_order(packed, to, from, table, sphere, order_of_group(first_order, orders));
}

KERNEL(1, 1) legendre_analysis(LEGENDRE_PARAMETERS) {
  T packed[CAPACITY * LINE] __attribute__((aligned(64)));
  analyze_order(packed, to, from, table, weights, sphere, order_of_group(first_order, orders));
}

KERNEL(1, 1) fourier_synthesis(FOURIER_PARAMETERS(T, Pair)) {
  T work[CAPACITY * LINE] __attribute__((aligned(64)));
  synthesize_rings(work, to, from, twiddles, places, sphere, first_level, group_index());
}

KERNEL(1, 1) fourier_analysis(FOURIER_PARAMETERS(Pair, T)) {
  T work[CAPACITY * LINE] __attribute__((aligned(64)));
  analyze_rings(work, to, from, twiddles, places, sphere, first_level, group_index());
}

#ifdef DOUBLE_LANES

typedef JOIN(double, DOUBLE_LANES) Doubles;
#define splat_doubles(value) ((Doubles)((double)(value)))
#define load_doubles(from) JOIN(vload, DOUBLE_LANES)(0, from)
#define store_doubles(value, to) JOIN(vstore, DOUBLE_LANES)(value, 0, to)
#define fused_doubles fma
#define fused_minus(a, b, c) fma(a, b, -(c))
#define FOR_RINGS FOR_EACH
#include "sht/recurrence.h"

#define RECURRENCE_PARAMETERS                                                                        \
  GLOBAL Pair *to, GLOBAL const Pair *from, GLOBAL const double *sines, GLOBAL const double *starts, \
      GLOBAL const double *steps, GLOBAL const T *weights, struct Sphere sphere, uint first_order,   \
      uint orders

KERNEL(1, 1) recurrence_synthesis(RECURRENCE_PARAMETERS) {
  double room[CAPACITY / 2 * ROOM_PER_RING] __attribute__((aligned(64)));
  transform_by_recurrence(room, to, from, sines, starts, steps, weights, sphere,
                          order_of_group(first_order, orders), true);
}

KERNEL(1, 1) recurrence_analysis(RECURRENCE_PARAMETERS) {
  double room[CAPACITY / 2 * ROOM_PER_RING] __attribute__((aligned(64)));
  transform_by_recurrence(room, to, from, sines, starts, steps, weights, sphere,
                          order_of_group(first_order, orders), false);
}

#endif
