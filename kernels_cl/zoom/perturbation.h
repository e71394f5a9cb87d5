// Counts a pixel of the Mandelbrot set from its distance to one reference orbit Z, which the host computed in
// full precision. With z = Z + delta and c = C + dc, a step is delta <- (2Z + delta) delta + dc.
//
// Rebasing: once z is nearer to 0 than to Z, delta becomes z and the reference starts again. So delta is
// never the larger of the two, and no digits are lost, which is what would show as a glitch.
//
// Bivariate linear approximation: while delta is tiny beside Z, its square is negligible, and many steps are
// one: delta <- a delta + b dc.
#include "wide.h"

enum {
  kShortestSkip = 8,
  // Above 2^this, delta's square and its norm fit f64, and so a step needs no exponent.
  kLeastPlainExponent = -250,
};

// One point of the reference orbit.
typedef struct {
  // Times 2^exponent. That is 0 unless the point is tiny, and z is then so small that a plain step may take
  // it for the point itself.
  Complex z;
  // If |delta|^2 is less, a skip holds from here, or delta needs its exponent. It is infinite for a point on
  // the brink, where |Z| is so near 2 that f64 cannot see which side z is on. Orbits near c = -2 stay there
  // long.
  double small_norm;
  double slack;  // on the brink, 4 - |Z|^2, times 2^slack_exponent
  int slack_exponent;
  int exponent;
} Point;

// A skip over kShortestSkip << level steps, from step 1 + kShortestSkip * block of the reference. They form a
// binary tree, stored in order: see `skip_index`.
typedef struct {
  Complex a;
  Complex b;
  int a_exponent;
  int b_exponent;
  int radius;  // it holds for a delta whose exponent is below this
  int padding;
} Skip;

INLINE uint skip_index(uint block, uint level) { return 2 * block + (1u << level) - 1; }

typedef struct {
  double middle_column;
  double middle_row;
  double spacing;  // times 2^spacing_exponent
                   // Of |z|^2: 4, or where counts are to be made continuous, a little more. That changes no
                   // continuous count, and
  // leaves a z that f64 can take further.
  double limit;
  int spacing_exponent;
  uint iterations;
  uint length;  // the number of the reference's last step
  uint width;
} DeepView;

// Of |Z|^2, either side of 4.
INLINE double brink_width(void) { return 0x1p-20; }

typedef struct {
  uint count;
  uint at;  // the step of the reference
  Wide delta;
  Complex z;
} DeepOrbit;

// Takes the longest skip that holds, and returns whether there was one.
INLINE bool skip_ahead(DeepOrbit* orbit, Wide dc, DeepView view, GLOBAL const Skip* skips) {
  if (orbit->at % kShortestSkip != 1) return false;
  const uint block = orbit->at / kShortestSkip;
  const uint left = view.iterations - orbit->count;
  const uint room = view.length - orbit->at < left ? view.length - orbit->at : left;
  uint levels = 0;
  while ((block & ((1u << levels) - 1)) == 0 && (uint)kShortestSkip << levels <= room &&
         orbit->delta.exponent < skips[skip_index(block, levels)].radius)
    ++levels;
  if (levels == 0) return false;

  const Skip skip = skips[skip_index(block, levels - 1)];
  orbit->delta = wide_sum(wide_product(wide_of(skip.a.re, skip.a.im, skip.a_exponent), orbit->delta),
                          wide_product(wide_of(skip.b.re, skip.b.im, skip.b_exponent), dc));
  orbit->at += kShortestSkip << (levels - 1);
  orbit->count += kShortestSkip << (levels - 1);
  return true;
}

#define TABLE_PARAMETERS DeepView view, GLOBAL const Point *reference, GLOBAL const Skip *skips

INLINE Wide wide_point(GLOBAL const Point* point) {
  return normalised(point->z.re, point->z.im, point->exponent);
}

INLINE Wide dc_of(uint column, uint row, DeepView view) {
  return normalised(((double)column - view.middle_column) * view.spacing,
                    (view.middle_row - (double)row) * view.spacing, view.spacing_exponent);
}

INLINE DeepOrbit new_orbit(void) {
  const DeepOrbit orbit = {0, 0, {0, 0, kExponentOfZero}, {0, 0}};
  return orbit;
}

INLINE bool is_within_limit(DeepOrbit orbit, DeepView view, GLOBAL const Point* reference) {
  const Point point = reference[orbit.at];
  if (view.limit != 4 || point.small_norm <= 4) return squared_norm(orbit.z) < view.limit;
  // |Z + delta|^2 - 4 = 2 Z . delta + |delta|^2 - slack
  const Wide delta = orbit.delta;
  const Wide along = normalised(fused(point.z.re, delta.re, point.z.im * delta.im), 0, delta.exponent + 1);
  const Wide across = wide_of(squared_norm(complex_of(delta.re, delta.im)), 0, 2 * delta.exponent);
  return wide_sum(wide_sum(along, normalised(-point.slack, 0, point.slack_exponent)), across).re < 0;
}

// Skips, and steps with exponents, while delta is small. Returns true if plain steps are next, and false if
// the orbit has ended: its z is then its first value past the limit.
INLINE bool step_while_small(DeepOrbit* orbit, Wide dc, TABLE_PARAMETERS) {
  while (orbit->count < view.iterations && is_within_limit(*orbit, view, reference)) {
    if (!skip_ahead(orbit, dc, view, skips)) {
      if (orbit->delta.exponent >= kLeastPlainExponent) return true;
      Wide twice = wide_point(reference + orbit->at);
      ++twice.exponent;
      orbit->delta = wide_sum(wide_product(wide_sum(twice, orbit->delta), orbit->delta), dc);
      ++orbit->at;
      ++orbit->count;
    }
    const Wide z = wide_sum(wide_point(reference + orbit->at), orbit->delta);
    orbit->z = narrowed(z);
    if (orbit->at == view.length || is_smaller(z, orbit->delta)) {
      orbit->delta = z;
      orbit->at = 0;
    }
  }
  return false;
}

// After a plain step to `point`: rebases if need be, and returns whether another plain step follows.
INLINE bool review_step(DeepOrbit* orbit, Complex* delta, Point* point, DeepView view) {
  orbit->z = complex_of(point->z.re + delta->re, point->z.im + delta->im);
  const double z_norm = squared_norm(orbit->z);
  double delta_norm = squared_norm(*delta);
  if (z_norm < delta_norm || orbit->at == view.length) {
    *delta = orbit->z;
    delta_norm = z_norm;
    orbit->at = 0;
    point->z = complex_of(0, 0);
    point->small_norm = power_of_two(2 * kLeastPlainExponent);
  }
  return orbit->count < view.iterations && z_norm < view.limit && delta_norm >= point->small_norm;
}

INLINE DeepOrbit deep_orbit(uint column, uint row, TABLE_PARAMETERS) {
  const Wide dc = dc_of(column, row, view);
  const Complex plain_dc = narrowed(dc);
  DeepOrbit orbit = new_orbit();
  while (step_while_small(&orbit, dc, view, reference, skips)) {
    Complex delta = narrowed(orbit.delta);
    Point point = reference[orbit.at];
    // Nearly all the time goes here.
    do {
      delta = product_plus(complex_of(fused(2.0, point.z.re, delta.re), fused(2.0, point.z.im, delta.im)),
                           delta, plain_dc);
      point = reference[++orbit.at];
      ++orbit.count;
    } while (review_step(&orbit, &delta, &point, view));
    orbit.delta = normalised(delta.re, delta.im, 0);
  }
  return orbit;
}
