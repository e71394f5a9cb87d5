// The Legendre stage on one CPU core, for too few levels to fill a vector: rings go across the vector
// instead, and the table is read in order, GANG rows at a time. The scratch `room` holds four rows of the
// table: the real and imaginary halves of the even and the odd part.

#define GANG 8

INLINE void synthesize_thin(T* room, GLOBAL Pair* waves, GLOBAL const Pair* coefficients,
                            GLOBAL const T* table, const struct Sphere sphere, uint degrees) {
  const ulong pitch = sphere.pitch;
  for (ulong i = 0; i < 4 * pitch; i += BATCH) store_lanes(splat(0), room + i);
  for (uint row = 0; row < degrees; row += GANG) {
    GLOBAL const T* rows[GANG];
    Pair factors[GANG];
    FOR_EACH (i, GANG) {
      rows[i] = table + at_most(row + i, degrees - 1) * pitch;
      factors[i] = row + i < degrees ? coefficients[row + i] : pair_of(0, 0);
    }
    for (ulong ring = 0; ring < sphere.northern; ring += BATCH) {
      Lanes sums[4];
      FOR_EACH (part, 4) sums[part] = load_lanes(room + part * pitch + ring);
      FOR_EACH (i, GANG) {
        prefetch_line(rows[i] + GANG * pitch + ring);
        const Lanes values = load_lanes(rows[i] + ring);
        sums[i % 2 * 2] = fused(values, splat(factors[i].re), sums[i % 2 * 2]);
        sums[i % 2 * 2 + 1] = fused(values, splat(factors[i].im), sums[i % 2 * 2 + 1]);
      }
      FOR_EACH (part, 4) store_lanes(sums[part], room + part * pitch + ring);
    }
  }
  for (uint ring = 0; ring < sphere.northern; ++ring) {
    const Pair even = pair_of(room[ring], room[pitch + ring]);
    const Pair odd = pair_of(room[2 * pitch + ring], room[3 * pitch + ring]);
    waves[ring] = mirrored(even, odd, 0, 1);
    waves[sphere.nlat - 1 - ring] = mirrored(even, odd, 1, 1);
  }
}

INLINE T sum_of_lanes(Lanes lanes) {
  T each[BATCH];
  store_lanes(lanes, each);
  T sum = 0;
  FOR_EACH (lane, BATCH) sum += each[lane];
  return sum;
}

INLINE void analyze_thin(T* room, GLOBAL Pair* coefficients, GLOBAL const Pair* waves, GLOBAL const T* table,
                         GLOBAL const T* weights, const struct Sphere sphere, uint degrees) {
  const ulong pitch = sphere.pitch;
  for (ulong i = 0; i < 4 * pitch; i += BATCH) store_lanes(splat(0), room + i);
  for (uint ring = 0; ring < sphere.northern; ++ring) {
    FOR_EACH (odd, 2) {
      const Pair part = mirrored(waves[ring], waves[sphere.nlat - 1 - ring], odd, weights[ring]);
      room[2 * odd * pitch + ring] = part.re;
      room[(2 * odd + 1) * pitch + ring] = part.im;
    }
  }
  for (uint row = 0; row < degrees; row += GANG / 2) {
    Value sums[GANG / 2];
    FOR_EACH (i, GANG / 2) sums[i] = value_of(splat(0), splat(0));
    for (ulong ring = 0; ring < sphere.northern; ring += BATCH) {
      FOR_EACH (i, GANG / 2) {
        GLOBAL const T* from = table + at_most(row + i, degrees - 1) * pitch + ring;
        prefetch_line(from + GANG * pitch);
        sums[i].re = fused(load_lanes(from), load_lanes(room + i % 2 * 2 * pitch + ring), sums[i].re);
        sums[i].im = fused(load_lanes(from), load_lanes(room + (i % 2 * 2 + 1) * pitch + ring), sums[i].im);
      }
    }
    FOR_EACH (i, GANG / 2) {
      if (row + i < degrees)
        coefficients[row + i] = pair_of(sum_of_lanes(sums[i].re), sum_of_lanes(sums[i].im));
    }
  }
}

INLINE bool is_thin(const struct Sphere sphere) { return 2 * sphere.levels <= BATCH; }

// One order of either direction, by the method that suits the number of levels.
INLINE void transform_order_on_core(T* room, GLOBAL Pair* to, GLOBAL const Pair* from, GLOBAL const T* table,
                                    GLOBAL const T* weights, const struct Sphere sphere, uint m,
                                    const bool synthesis) {
  if (!is_thin(sphere) && synthesis) synthesize_order(room, to, from, table, sphere, m);
  if (!is_thin(sphere) && !synthesis) analyze_order(room, to, from, table, weights, sphere, m);
  for (uint level = 0; is_thin(sphere) && level < sphere.levels; ++level) {
    const ulong waves = waves_at(sphere, level, m);
    const ulong coefficients = coefficients_at(sphere, level, m);
    GLOBAL const T* values = table + table_at(sphere, m);
    if (synthesis)
      synthesize_thin(room, to + waves, from + coefficients, values, sphere, degrees_of_order(sphere, m));
    if (!synthesis)
      analyze_thin(room, to + coefficients, from + waves, values, weights, sphere,
                   degrees_of_order(sphere, m));
  }
}
