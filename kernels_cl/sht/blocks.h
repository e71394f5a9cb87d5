// The Legendre stage on one CPU core, for OpenCL C and for Highway: one order m, for BATCH levels at a time.
//
// The levels' complex numbers are packed side by side, two vectors a line. The table is read in place, a
// value at a time, so one block of ROWS x 2 vectors of sums serves both directions. `packed` has room for
// nlat + 1 lines.

#define ROWS 6
#define LINE (2 * BATCH)

INLINE uint at_most(uint value, uint most) { return value < most ? value : most; }

// block[i] is the sum over k of values[i * row_step + k * depth_step] * (line 2k of `lines`). It also
// prefetches what a later call will need, from `ahead` on.
INLINE void multiply_rows(T* block, GLOBAL const T* values, ulong row_step, ulong depth_step, uint rows,
                          const T* lines, uint depth, GLOBAL const T* ahead, ulong ahead_step) {
  GLOBAL const T* starts[ROWS];
  Lanes sums[ROWS][2];
  FOR_EACH (i, ROWS) {
    starts[i] = values + at_most(i, rows - 1) * row_step;
    FOR_EACH (v, 2) sums[i][v] = splat(0);
  }
  for (ulong k = 0; k < depth; ++k) {
    prefetch_line(ahead + k * ahead_step);
    Lanes line[2];
    FOR_EACH (v, 2) line[v] = load_lanes(lines + 2 * k * LINE + v * BATCH);
    FOR_EACH (i, ROWS) {
      const Lanes factor = splat(starts[i][k * depth_step]);
      FOR_EACH (v, 2) sums[i][v] = fused(factor, line[v], sums[i][v]);
    }
  }
  FOR_EACH (i, ROWS)
    FOR_EACH (v, 2) store_lanes(sums[i][v], block + i * LINE + v * BATCH);
}

INLINE Pair in_line(const T* lines, ulong line, ulong level) {
  return pair_of(lines[line * LINE + 2 * level], lines[line * LINE + 2 * level + 1]);
}

INLINE void set_in_line(T* lines, ulong line, ulong level, Pair pair) {
  lines[line * LINE + 2 * level] = pair.re;
  lines[line * LINE + 2 * level + 1] = pair.im;
}

// Unused lanes would otherwise hold garbage, and denormals are slow.
INLINE void clear_lines(T* lines, uint count) {
  for (ulong i = 0; i < 2 * count; ++i) store_lanes(splat(0), lines + i * BATCH);
}

INLINE void synthesize_order(T* packed, GLOBAL Pair* waves, GLOBAL const Pair* coefficients,
                             GLOBAL const T* table, const struct Sphere sphere, uint m) {
  const uint degrees = degrees_of_order(sphere, m);
  table += table_at(sphere, m);
  if (sphere.levels < BATCH) clear_lines(packed, degrees);
  for (uint first = 0; first < sphere.levels; first += BATCH) {
    const uint levels = at_most(sphere.levels - first, BATCH);
    for (uint level = 0; level < levels; ++level) {
      GLOBAL const Pair* from = coefficients + coefficients_at(sphere, first + level, m);
      for (uint row = 0; row < degrees; ++row) {
        if (row % 4 == 0) prefetch_line(from + sphere.coefficient_count + row);
        set_in_line(packed, row, level, from[row]);
      }
    }
    for (uint ring = 0; ring < sphere.northern; ring += ROWS) {
      const uint rings = at_most(sphere.northern - ring, ROWS);
      T parts[2][ROWS * LINE];
      for (uint odd = 0; odd < 2; ++odd) {
        multiply_rows(parts[odd], table + odd * sphere.pitch + ring, 1, 2 * sphere.pitch, rings,
                      packed + odd * LINE, (degrees + 1 - odd) / 2,
                      table + odd * sphere.pitch + ring + 128 / sizeof(T), 2 * sphere.pitch);
      }
      for (uint level = 0; level < levels; ++level) {
        GLOBAL Pair* north = waves + waves_at(sphere, first + level, m) + ring;
        GLOBAL Pair* south = north + (sphere.nlat - 1 - 2 * ring);
        for (uint i = 0; i < rings; ++i) {
          const Pair even = in_line(parts[0], i, level);
          const Pair odd = in_line(parts[1], i, level);
          prefetch_line(north + i + 2 * ROWS);
          prefetch_line(south - i - 2 * ROWS);
          north[i] = mirrored(even, odd, 0, 1);
          *(south - i) = mirrored(even, odd, 1, 1);
        }
      }
    }
  }
}

INLINE void analyze_order(T* packed, GLOBAL Pair* coefficients, GLOBAL const Pair* waves,
                          GLOBAL const T* table, GLOBAL const T* weights, const struct Sphere sphere,
                          uint m) {
  const uint degrees = degrees_of_order(sphere, m);
  table += table_at(sphere, m);
  if (sphere.levels < BATCH) clear_lines(packed, 2 * sphere.northern);
  for (uint first = 0; first < sphere.levels; first += BATCH) {
    const uint levels = at_most(sphere.levels - first, BATCH);
    for (uint level = 0; level < levels; ++level) {
      GLOBAL const Pair* from = waves + waves_at(sphere, first + level, m);
      for (uint ring = 0; ring < sphere.northern; ++ring) {
        if (ring % 2 == 0) prefetch_line(from + waves_at(sphere, 1, 0) + 2 * ring);
        const Pair north = from[ring];
        const Pair south = from[sphere.nlat - 1 - ring];
        FOR_EACH (odd, 2)
          set_in_line(packed, 2 * ring + odd, level, mirrored(north, south, odd, weights[ring]));
      }
    }
    for (uint row = 0; row < degrees; row += 2 * ROWS) {
      const uint rows = at_most(degrees - row, 2 * ROWS);
      T parts[2][ROWS * LINE];
      for (uint odd = 0; odd < at_most(rows, 2); ++odd) {
        multiply_rows(parts[odd], table + (ulong)(row + odd) * sphere.pitch, 2 * sphere.pitch, 1,
                      (rows + 1 - odd) / 2, packed + odd * LINE, sphere.northern,
                      table + (ulong)(row + (2 + odd) * ROWS) * sphere.pitch, ROWS);
      }
      for (uint level = 0; level < levels; ++level) {
        GLOBAL Pair* to = coefficients + coefficients_at(sphere, first + level, m) + row;
        FOR_EACH (line, 3) prefetch_line(to + 2 * ROWS + 4 * line);
        for (uint i = 0; i < rows; ++i) to[i] = in_line(parts[i % 2], i / 2, level);
      }
    }
  }
}
