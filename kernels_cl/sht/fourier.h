// The Fourier stage: one algorithm for every device and variant.
//
// Two neighbouring rings are the real and imaginary parts of one complex FFT, and BATCH of those run side by
// side, in lanes. The FFT is mixed-radix and in place. That leaves the Fourier coefficients (`waves`) in
// digit-reversed order, which `places` undoes for free, since they lie far apart in memory anyway. Analysis
// is the transpose of synthesis: the same passes backwards, with the twiddles after each butterfly rather
// than before. Prime factors above 7 are one direct sum, next to the waves.
//
// The includer provides the working space `Work` with get and put (one lane) and load_value and store_value
// (as many as Lanes has); the loops FOR_POINTS, FOR_BUTTERFLIES and FOR_PASSES; and finish_pass.

// The prefetch distance, in orders: the hardware prefetcher misses their stride.
#define AHEAD 12

INLINE void run_pass(Work work, GLOBAL const Pair* twiddles, uint length, uint span, const uint radix,
                     const bool synthesis) {
  FOR_BUTTERFLIES(index, lane, length / radix) {
    const uint offset = index % span;
    const uint first = (index - offset) * radix + offset;
    Value v[8];
    FOR_EACH (k, radix) v[k] = load_value(work, first + k * span, lane);
    if (!synthesis) butterfly(v, radix);
    if (span > 1) {
      FOR_EACH (k, radix - 1) v[k + 1] = turned(v[k + 1], twiddles[(k + 1) * span + offset]);
    }
    if (synthesis) butterfly(v, radix);
    FOR_EACH (k, radix) store_value(work, first + k * span, lane, v[k]);
  }
}

INLINE void run_passes(Work work, GLOBAL const Pair* twiddles, const struct Sphere sphere,
                       const bool synthesis) {
  uint span = synthesis ? sphere.rough : sphere.nlon;
  finish_pass();
  FOR_PASSES(pass, sphere.passes) {
    const uint digit = (uint)(sphere.radices >> 4 * (synthesis ? pass : sphere.passes - 1 - pass)) & 15;
    // The same number, but LLVM keeps the mask. Otherwise it truncates to 4 bits, which Oclgrind gets wrong.
    const uint radix = digit < sphere.nlon ? digit : sphere.nlon;
    if (!synthesis) span /= radix;
    if (radix == 2) run_pass(work, twiddles, sphere.nlon, span, 2, synthesis);
    if (radix == 3) run_pass(work, twiddles, sphere.nlon, span, 3, synthesis);
    if (radix == 4) run_pass(work, twiddles, sphere.nlon, span, 4, synthesis);
    if (radix == 5) run_pass(work, twiddles, sphere.nlon, span, 5, synthesis);
    if (radix == 7) run_pass(work, twiddles, sphere.nlon, span, 7, synthesis);
    if (radix == 8) run_pass(work, twiddles, sphere.nlon, span, 8, synthesis);
    if (synthesis) span *= radix;
    finish_pass();
  }
}

INLINE Pair plus_product(Pair sum, Pair a, Pair b) {
  return pair_of(sum.re + (a.re * b.re - a.im * b.im), sum.im + (a.re * b.im + a.im * b.re));
}

// Order m of a ring, and zero past the last of either.
INLINE Pair wave_of(GLOBAL const Pair* waves, const struct Sphere sphere, uint m, uint ring) {
  if (m > sphere.truncation || ring >= sphere.nlat) return pair_of(0, 0);
  const Pair wave = waves[(ulong)m * sphere.nlat + ring];
  return pair_of(wave.re, m == 0 ? 0 : wave.im);
}

// Frequency m or -m of a + ib, from frequency m of two real rings.
INLINE Pair joined(Pair a, Pair b, bool negative) {
  return negative ? pair_of(a.re + b.im, b.re - a.im) : pair_of(a.re - b.im, b.re + a.im);
}

INLINE void spread_waves(Work work, GLOBAL const Pair* waves, GLOBAL const uint* places,
                         const struct Sphere sphere, uint ring) {
  FOR_POINTS(m, lane, sphere.nlon / 2 + 1) {
    const Pair a = wave_of(waves, sphere, m, ring + 2 * lane);
    const Pair b = wave_of(waves, sphere, m, ring + 2 * lane + 1);
    if (lane % 2 == 0 && m + AHEAD <= sphere.truncation)
      prefetch_line(waves + (ulong)(m + AHEAD) * sphere.nlat + ring + 2 * lane);
    put(work, places[m], lane, joined(a, b, false));
    if (m != 0) put(work, places[sphere.nlon - m], lane, joined(a, b, true));
  }
}

INLINE void sum_rough_waves(Work work, GLOBAL const Pair* waves, GLOBAL const Pair* roots,
                            GLOBAL const uint* places, const struct Sphere sphere, uint ring) {
  FOR_POINTS(point, lane, sphere.nlon) {
    const uint block = point / sphere.rough;
    const uint step = point % sphere.rough;
    Pair sum = pair_of(0, 0);
    uint turn = 0;
    for (uint frequency = block; frequency < sphere.nlon; frequency += sphere.nlon / sphere.rough) {
      const bool negative = frequency > sphere.truncation;
      const uint m = negative ? sphere.nlon - frequency : frequency;
      const Pair a = wave_of(waves, sphere, m, ring + 2 * lane);
      const Pair b = wave_of(waves, sphere, m, ring + 2 * lane + 1);
      sum = plus_product(sum, joined(a, b, negative), roots[turn]);
      turn += turn + step < sphere.rough ? step : step - sphere.rough;
    }
    put(work, places[block] + step, lane, sum);
  }
}

INLINE Pair frequency_of(Work work, GLOBAL const Pair* roots, GLOBAL const uint* places,
                         const struct Sphere sphere, uint frequency, uint lane) {
  if (sphere.rough == 1) return get(work, places[frequency], lane);
  const uint blocks = sphere.nlon / sphere.rough;
  const uint step = frequency / blocks;
  Pair sum = pair_of(0, 0);
  uint turn = 0;
  for (uint point = 0; point < sphere.rough; ++point) {
    sum = plus_product(sum, get(work, places[frequency % blocks] + point, lane), roots[turn]);
    turn += turn + step < sphere.rough ? step : step - sphere.rough;
  }
  return sum;
}

// Batches count through the rings of a level, and then through the levels.
INLINE uint batches_per_level(const struct Sphere sphere) {
  return (sphere.nlat + 2 * BATCH - 1) / (2 * BATCH);
}

INLINE void synthesize_rings(Work work, GLOBAL T* grid, GLOBAL const Pair* waves, GLOBAL const Pair* twiddles,
                             GLOBAL const uint* places, const struct Sphere sphere, uint first_level,
                             uint batch) {
  const uint level = first_level + batch / batches_per_level(sphere);
  const uint ring = batch % batches_per_level(sphere) * 2 * BATCH;
  waves += waves_at(sphere, level, 0);
  grid += ring_at(sphere, level, ring);
  if (sphere.rough == 1) {
    spread_waves(work, waves, places, sphere, ring);
  } else {
    sum_rough_waves(work, waves, twiddles, places, sphere, ring);
  }
  run_passes(work, twiddles, sphere, true);
  FOR_POINTS(point, lane, sphere.nlon) {
    const Pair both = get(work, point, lane);
    if (ring + 2 * lane < sphere.nlat) grid[2 * lane * sphere.nlon + point] = both.re;
    if (ring + 2 * lane + 1 < sphere.nlat) grid[(2 * lane + 1) * sphere.nlon + point] = both.im;
  }
}

INLINE void analyze_rings(Work work, GLOBAL Pair* waves, GLOBAL const T* grid, GLOBAL const Pair* twiddles,
                          GLOBAL const uint* places, const struct Sphere sphere, uint first_level,
                          uint batch) {
  const uint level = first_level + batch / batches_per_level(sphere);
  const uint ring = batch % batches_per_level(sphere) * 2 * BATCH;
  waves += waves_at(sphere, level, 0) + ring;
  grid += ring_at(sphere, level, ring);
  FOR_POINTS(point, lane, sphere.nlon) {
    put(work, point, lane,
        pair_of(ring + 2 * lane < sphere.nlat ? grid[2 * lane * sphere.nlon + point] : 0,
                ring + 2 * lane + 1 < sphere.nlat ? grid[(2 * lane + 1) * sphere.nlon + point] : 0));
  }
  run_passes(work, twiddles, sphere, false);
  const T scale = (T)0.5 / (T)sphere.nlon;
  FOR_POINTS(m, lane, sphere.truncation + 1) {
    // The exponent's sign was positive, so frequency m is found at -m.
    const Pair ahead = frequency_of(work, twiddles, places, sphere, m == 0 ? 0 : sphere.nlon - m, lane);
    const Pair behind = frequency_of(work, twiddles, places, sphere, m, lane);
    GLOBAL Pair* both = waves + (ulong)m * sphere.nlat + 2 * lane;
    if (lane % 2 == 0) prefetch_line(both + AHEAD * sphere.nlat);
    if (ring + 2 * lane < sphere.nlat)
      both[0] = pair_of(scale * (ahead.re + behind.re), scale * (ahead.im - behind.im));
    if (ring + 2 * lane + 1 < sphere.nlat)
      both[1] = pair_of(scale * (ahead.im + behind.im), scale * (behind.re - ahead.re));
  }
}
