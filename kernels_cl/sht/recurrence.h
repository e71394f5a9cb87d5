// The Legendre stage on one CPU core without a table, for OpenCL C and for Highway. With few levels, a value
// is quicker to compute again than to fetch from memory.
//
// Rings go across the vector. The recurrence of values.h fills a panel, PANEL_ROWS degrees by PANEL_RINGS
// rings, and up to MOST_LEVELS levels use it while it is in the L1 cache. All of it is in f64, whatever T is.
// The includer provides Doubles, a vector of DOUBLE_LANES, with its load, store, splat and fused.

#define PANEL_VECTORS 4
#define PANEL_RINGS (PANEL_VECTORS * DOUBLE_LANES)
#define PANEL_ROWS 32
#define MOST_LEVELS 8
// The scratch `room` has this many doubles for each northern ring, in whole panels: a Band's three, and for
// each level the real and imaginary halves of the even and the odd part.
#define ROOM_PER_RING (3 + 4 * MOST_LEVELS)

// The recurrence on a panel's rings, at some degree.
typedef struct {
  double sines[PANEL_RINGS];
  double values[PANEL_RINGS];
  double before[PANEL_RINGS];
} Band;

// One order's bands, from the pole to the equator. Values are negligible until some degree, which is higher
// the nearer the pole is, so bands join in one by one. Until then they stay scaled by 2^900.
typedef struct {
  Band* bands;
  GLOBAL const double* steps;
  uint count;
  uint first_active;
  uint next_row;  // how far the band before the first active one has come
} Hemisphere;

INLINE Hemisphere start_order(double* room, GLOBAL const double* sines, GLOBAL const double* starts,
                              GLOBAL const double* steps, const struct Sphere sphere, uint m) {
  const uint count = (sphere.northern + PANEL_RINGS - 1) / PANEL_RINGS;
  const Hemisphere north = {(Band*)room, steps + 2 * first_of_order(sphere, m), count, count, 0};
  starts += (ulong)m * sphere.pitch;
  for (uint ring = 0; ring < count * PANEL_RINGS; ring += DOUBLE_LANES) {
    Band* band = north.bands + ring / PANEL_RINGS;
    const bool inside = ring < sphere.pitch;
    store_doubles(inside ? load_doubles(sines + ring) : splat_doubles(0), band->sines + ring % PANEL_RINGS);
    store_doubles(inside ? load_doubles(starts + ring) : splat_doubles(0), band->values + ring % PANEL_RINGS);
    store_doubles(splat_doubles(0), band->before + ring % PANEL_RINGS);
  }
  return north;
}

// Writes a band's next values, and moves it on past them.
INLINE void fill_panel(double* panel, Band* band, GLOBAL const double* steps, uint rows) {
  Doubles sines[PANEL_VECTORS];
  Doubles values[PANEL_VECTORS];
  Doubles before[PANEL_VECTORS];
  FOR_EACH (v, PANEL_VECTORS) {
    sines[v] = load_doubles(band->sines + v * DOUBLE_LANES);
    values[v] = load_doubles(band->values + v * DOUBLE_LANES);
    before[v] = load_doubles(band->before + v * DOUBLE_LANES);
  }
  for (ulong row = 0; row < rows; ++row) {
    const Doubles rise = splat_doubles(steps[2 * row]);
    const Doubles fall = splat_doubles(steps[2 * row + 1]);
    FOR_EACH (v, PANEL_VECTORS) {
      const Doubles now = values[v];
      store_doubles(now, panel + row * PANEL_RINGS + v * DOUBLE_LANES);
      values[v] = fused_minus(rise * sines[v], now, fall * before[v]);
      before[v] = now;
    }
  }
  FOR_EACH (v, PANEL_VECTORS) {
    store_doubles(values[v], band->values + v * DOUBLE_LANES);
    store_doubles(before[v], band->before + v * DOUBLE_LANES);
  }
}

INLINE double magnitude_at(const Band* band, ulong ring) {
  return fabs(band->values[ring]) + fabs(band->before[ring]);
}

// A ring this far below the band's largest never comes to matter. It becomes 0 rather than a denormal.
INLINE void remove_scaling(Band* band) {
  FOR_RINGS(ring, PANEL_RINGS) {
    const double scale = magnitude_at(band, ring) < 0x1p300 ? 0.0 : 0x1p-900;
    band->values[ring] *= scale;
    band->before[ring] *= scale;
  }
}

// Activates the bands that reach 2^-80 within these rows. A band's last ring is the first to do so.
INLINE void activate_bands(Hemisphere* north, double* panel, const struct Sphere sphere, uint row,
                           uint rows) {
  for (; north->first_active != 0; --north->first_active, north->next_row = 0) {
    Band* band = north->bands + north->first_active - 1;
    const uint last = (at_most(north->first_active * PANEL_RINGS, sphere.northern) - 1) % PANEL_RINGS;
    for (; north->next_row < row; north->next_row += PANEL_ROWS)
      fill_panel(panel, band, north->steps + 2 * north->next_row, PANEL_ROWS);
    if (magnitude_at(band, last) < 0x1p820) {
      Band later = *band;
      fill_panel(panel, &later, north->steps + 2 * row, rows);
      if (magnitude_at(&later, last) < 0x1p820) {
        *band = later;
        north->next_row += PANEL_ROWS;
        return;
      }
    }
    remove_scaling(band);
  }
}

// Where a level's even or odd part is on a band's rings: the real halves, and then the imaginary ones.
INLINE double* part_at(const Hemisphere north, ulong level, ulong band, ulong odd) {
  return (double*)(north.bands + north.count) + ((level * north.count + band) * 2 + odd) * 2 * PANEL_RINGS;
}

INLINE void clear_doubles(double* values, ulong count) {
  for (ulong i = 0; i < count; i += DOUBLE_LANES) store_doubles(splat_doubles(0), values + i);
}

// Adds every second row of the panel, times its coefficient, to a part.
INLINE void add_rows(double* part, const double* panel, GLOBAL const Pair* coefficients, uint odd,
                     uint rows) {
  Doubles sums[2 * PANEL_VECTORS];
  FOR_EACH (v, 2 * PANEL_VECTORS) sums[v] = load_doubles(part + v * DOUBLE_LANES);
  for (ulong row = odd; row < rows; row += 2) {
    const Doubles re = splat_doubles(coefficients[row].re);
    const Doubles im = splat_doubles(coefficients[row].im);
    FOR_EACH (v, PANEL_VECTORS) {
      const Doubles values = load_doubles(panel + row * PANEL_RINGS + v * DOUBLE_LANES);
      sums[v] = fused_doubles(values, re, sums[v]);
      sums[PANEL_VECTORS + v] = fused_doubles(values, im, sums[PANEL_VECTORS + v]);
    }
  }
  FOR_EACH (v, 2 * PANEL_VECTORS) store_doubles(sums[v], part + v * DOUBLE_LANES);
}

// Adds the products of a part with every second row of the panel to that row's two vectors of sums.
INLINE void project_on_rows(double* sums, const double* panel, const double* part, uint odd, uint rows) {
  Doubles factors[2 * PANEL_VECTORS];
  FOR_EACH (v, 2 * PANEL_VECTORS) factors[v] = load_doubles(part + v * DOUBLE_LANES);
  for (ulong row = odd; row < rows; row += 2) {
    Doubles re = load_doubles(sums + 2 * row * DOUBLE_LANES);
    Doubles im = load_doubles(sums + (2 * row + 1) * DOUBLE_LANES);
    FOR_EACH (v, PANEL_VECTORS) {
      const Doubles values = load_doubles(panel + row * PANEL_RINGS + v * DOUBLE_LANES);
      re = fused_doubles(values, factors[v], re);
      im = fused_doubles(values, factors[PANEL_VECTORS + v], im);
    }
    store_doubles(re, sums + 2 * row * DOUBLE_LANES);
    store_doubles(im, sums + (2 * row + 1) * DOUBLE_LANES);
  }
}

INLINE T sum_of_lanes(const double* lanes) {
  double sum = lanes[0];
  FOR_EACH (lane, DOUBLE_LANES - 1) sum += lanes[lane + 1];
  return (T)sum;
}

// `waves` and `coefficients` start at the first level's order m.
INLINE void synthesize_levels(Hemisphere north, GLOBAL Pair* waves, GLOBAL const Pair* coefficients,
                              const struct Sphere sphere, uint degrees, uint levels) {
  double panel[PANEL_ROWS * PANEL_RINGS] __attribute__((aligned(64)));
  clear_doubles(part_at(north, 0, 0, 0), (ulong)levels * north.count * 4 * PANEL_RINGS);
  for (uint row = 0; row < degrees; row += PANEL_ROWS) {
    const uint rows = at_most(degrees - row, PANEL_ROWS);
    activate_bands(&north, panel, sphere, row, rows);
    for (uint band = north.first_active; band < north.count; ++band) {
      fill_panel(panel, north.bands + band, north.steps + 2 * row, rows);
      for (uint level = 0; level < levels; ++level) {
        GLOBAL const Pair* from = coefficients + coefficients_at(sphere, level, 0) + row;
        for (uint odd = 0; odd < 2; ++odd) add_rows(part_at(north, level, band, odd), panel, from, odd, rows);
      }
    }
  }
  for (uint level = 0; level < levels; ++level, waves += waves_at(sphere, 1, 0)) {
    for (ulong ring = 0; ring < sphere.northern; ++ring) {
      const double* parts = part_at(north, level, ring / PANEL_RINGS, 0) + ring % PANEL_RINGS;
      const Pair even = pair_of((T)parts[0], (T)parts[PANEL_RINGS]);
      const Pair odd = pair_of((T)parts[2 * PANEL_RINGS], (T)parts[3 * PANEL_RINGS]);
      waves[ring] = mirrored(even, odd, 0, 1);
      waves[sphere.nlat - 1 - ring] = mirrored(even, odd, 1, 1);
    }
  }
}

INLINE void analyze_levels(Hemisphere north, GLOBAL Pair* coefficients, GLOBAL const Pair* waves,
                           GLOBAL const T* weights, const struct Sphere sphere, uint degrees, uint levels) {
  double panel[PANEL_ROWS * PANEL_RINGS] __attribute__((aligned(64)));
  double sums[MOST_LEVELS][PANEL_ROWS * 2 * DOUBLE_LANES] __attribute__((aligned(64)));
  for (uint level = 0; level < levels; ++level, waves += waves_at(sphere, 1, 0)) {
    clear_doubles(part_at(north, level, north.count - 1, 0), 4 * PANEL_RINGS);
    for (ulong ring = 0; ring < sphere.northern; ++ring) {
      double* parts = part_at(north, level, ring / PANEL_RINGS, 0) + ring % PANEL_RINGS;
      FOR_EACH (odd, 2) {
        const Pair part = mirrored(waves[ring], waves[sphere.nlat - 1 - ring], odd, weights[ring]);
        parts[2 * odd * PANEL_RINGS] = part.re;
        parts[(2 * odd + 1) * PANEL_RINGS] = part.im;
      }
    }
  }
  for (uint row = 0; row < degrees; row += PANEL_ROWS) {
    const uint rows = at_most(degrees - row, PANEL_ROWS);
    activate_bands(&north, panel, sphere, row, rows);
    for (uint level = 0; level < levels; ++level) clear_doubles(sums[level], rows * 2 * DOUBLE_LANES);
    for (uint band = north.first_active; band < north.count; ++band) {
      fill_panel(panel, north.bands + band, north.steps + 2 * row, rows);
      for (uint level = 0; level < levels; ++level) {
        for (uint odd = 0; odd < 2; ++odd)
          project_on_rows(sums[level], panel, part_at(north, level, band, odd), odd, rows);
      }
    }
    for (uint level = 0; level < levels; ++level) {
      GLOBAL Pair* to = coefficients + coefficients_at(sphere, level, 0) + row;
      for (ulong i = 0; i < rows; ++i) {
        const double* lanes = sums[level] + 2 * i * DOUBLE_LANES;
        to[i] = pair_of(sum_of_lanes(lanes), sum_of_lanes(lanes + DOUBLE_LANES));
      }
    }
  }
}

// One order of either direction, for every level.
INLINE void transform_by_recurrence(double* room, GLOBAL Pair* to, GLOBAL const Pair* from,
                                    GLOBAL const double* sines, GLOBAL const double* starts,
                                    GLOBAL const double* steps, GLOBAL const T* weights,
                                    const struct Sphere sphere, uint m, const bool synthesis) {
  for (uint first = 0; first < sphere.levels; first += MOST_LEVELS) {
    const Hemisphere north = start_order(room, sines, starts, steps, sphere, m);
    const uint levels = at_most(sphere.levels - first, MOST_LEVELS);
    const ulong waves = waves_at(sphere, first, m);
    const ulong coefficients = coefficients_at(sphere, first, m);
    if (synthesis) {
      synthesize_levels(north, to + waves, from + coefficients, sphere, degrees_of_order(sphere, m), levels);
    } else {
      analyze_levels(north, to + coefficients, from + waves, weights, sphere, degrees_of_order(sphere, m),
                     levels);
    }
  }
}
