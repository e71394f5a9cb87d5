// Indices into the arrays of sphere.h.

// The index of the coefficient (m, m).
INLINE ulong first_of_order(const struct Sphere sphere, uint m) {
  return (ulong)m * (2 * sphere.truncation + 3 - m) / 2;
}

INLINE uint degrees_of_order(const struct Sphere sphere, uint m) { return sphere.truncation + 1 - m; }

INLINE ulong coefficients_at(const struct Sphere sphere, uint level, uint m) {
  return (ulong)level * sphere.coefficient_count + first_of_order(sphere, m);
}

INLINE ulong waves_at(const struct Sphere sphere, uint level, uint m) {
  return ((ulong)level * (sphere.truncation + 1) + m) * sphere.nlat;
}

INLINE ulong ring_at(const struct Sphere sphere, uint level, uint ring) {
  return ((ulong)level * sphere.nlat + ring) * sphere.nlon;
}

INLINE ulong table_at(const struct Sphere sphere, uint m) {
  return (first_of_order(sphere, m) - first_of_order(sphere, sphere.table_order)) * sphere.pitch;
}

// A complex number in memory.
typedef struct PAIR_ALIGNMENT {
  T re;
  T im;
} Pair;

INLINE Pair pair_of(T re, T im) {
  Pair pair;
  pair.re = re;
  pair.im = im;
  return pair;
}

// P(n, m) is even about the equator where n - m is even, and odd elsewhere. So a northern ring and its mirror
// are the sum and the difference of an even and an odd part; and the other way round.
INLINE Pair mirrored(Pair first, Pair second, uint odd, T scale) {
  return odd ? pair_of(scale * (first.re - second.re), scale * (first.im - second.im))
             : pair_of(scale * (first.re + second.re), scale * (first.im + second.im));
}
