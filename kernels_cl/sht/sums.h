// The Legendre stage as it is defined, a result at a time.

INLINE void synthesize_wave(GLOBAL Pair* waves, GLOBAL const Pair* coefficients, GLOBAL const T* table,
                            const struct Sphere sphere, uint level, uint m, uint ring) {
  coefficients += coefficients_at(sphere, level, m);
  table += table_at(sphere, m) + ring;
  Pair parts[2];
  FOR_EACH (odd, 2) {
    parts[odd] = pair_of(0, 0);
    for (ulong row = odd; row < degrees_of_order(sphere, m); row += 2) {
      parts[odd].re += table[row * sphere.pitch] * coefficients[row].re;
      parts[odd].im += table[row * sphere.pitch] * coefficients[row].im;
    }
  }
  waves += waves_at(sphere, level, m);
  waves[ring] = mirrored(parts[0], parts[1], 0, 1);
  waves[sphere.nlat - 1 - ring] = mirrored(parts[0], parts[1], 1, 1);
}

// The degree is m + row.
INLINE void analyze_coefficient(GLOBAL Pair* coefficients, GLOBAL const Pair* waves, GLOBAL const T* table,
                                GLOBAL const T* weights, const struct Sphere sphere, uint level, uint m,
                                uint row) {
  waves += waves_at(sphere, level, m);
  table += table_at(sphere, m) + (ulong)row * sphere.pitch;
  Pair sum = pair_of(0, 0);
  for (uint ring = 0; ring < sphere.northern; ++ring) {
    const Pair part = mirrored(waves[ring], waves[sphere.nlat - 1 - ring], row % 2, weights[ring]);
    sum.re += table[ring] * part.re;
    sum.im += table[ring] * part.im;
  }
  coefficients[coefficients_at(sphere, level, m) + row] = sum;
}
