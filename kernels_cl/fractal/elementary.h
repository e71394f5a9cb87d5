// More real functions that give the same bits on every device, on scalars or on vectors. They are good
// to a few ulps on normal numbers.
#include "functions.h"

INLINE real magnitude(real x) { return from_bits(to_bits(x) << 1 >> 1); }

// If x is NaN, so is the result.
INLINE real at_most(real x, real most) { return most < x ? most : x; }
INLINE real at_least(real x, real least) { return least > x ? least : x; }
INLINE real clamped(real x, real least, real most) { return at_most(at_least(x, least), most); }

INLINE real pi(void) { return CONSTANT(3.14159265358979324); }

// Cubes the relative error of a guess at 1 / sqrt(x).
INLINE real refine_reciprocal_root(real x, real guess) {
  const real error = fused(-x * guess, guess, CONSTANT(1.0));
  return fused(guess * error, fused(error, CONSTANT(0.375), CONSTANT(0.5)), guess);
}

// Large but finite for 0. Halving and negating the exponent gives a guess good to 4%.
INLINE real reciprocal_root(real x) {
  const real guess =
      from_bits(to_bits(BY_PRECISION(0x1.6eb3bep+63, 0x1.6eb50c7b537a9p+511)) - (to_bits(x) >> 1));
  const real close = refine_reciprocal_root(x, refine_reciprocal_root(x, guess));
  return IS_DOUBLE ? refine_reciprocal_root(x, close) : close;
}

INLINE real square_root(real x) { return x * reciprocal_root(x); }

// It saturates, short of overflow and of the denormals.
INLINE real exponential(real x) {
  const real bound = BY_PRECISION(86.0, 700.0);
  x = clamped(x, -bound, bound);
  const real rounded = fused(x, CONSTANT(1.4426950408889634), rounder());
  const real k = rounded - rounder();
  const real r = fused(k, BY_PRECISION(1.9046543e-9, -2.3190468138462996e-17),
                       fused(-k, CONSTANT(0.69314718055994531), x));
  const real power = from_bits(to_bits(CONSTANT(1.0)) + (to_bits(rounded) << (IS_DOUBLE ? 52 : 23)));
  return power * fused(r, odd_series(r * r, 1 + IS_DOUBLE), even_series(r * r, 1 + IS_DOUBLE));
}

// The sum of t^n / (2n + 1), which is atanh r / r for t = r^2 and atan r / r for t = -r^2. `length`, from 1
// to 3, takes 6, 9 or 21 terms.
INLINE real inverse_tangent_series(real t, int length) {
  real sum = CONSTANT(0.0);
  if (length >= 3) {
    sum = horner(t, CONSTANT(0.027027027027027029), CONSTANT(0.025641025641025640),
                 CONSTANT(0.024390243902439025), sum);
    sum = horner(t, CONSTANT(0.032258064516129031), CONSTANT(0.030303030303030304),
                 CONSTANT(0.028571428571428571), sum);
    sum = horner(t, CONSTANT(0.04), CONSTANT(0.037037037037037035), CONSTANT(0.034482758620689655), sum);
    sum = horner(t, CONSTANT(0.052631578947368418), CONSTANT(0.047619047619047616),
                 CONSTANT(0.043478260869565216), sum);
  }
  if (length >= 2)
    sum = horner(t, CONSTANT(0.076923076923076927), CONSTANT(0.066666666666666666),
                 CONSTANT(0.058823529411764705), sum);
  sum = horner(t, CONSTANT(0.14285714285714285), CONSTANT(0.11111111111111111),
               CONSTANT(0.090909090909090912), sum);
  return horner(t, CONSTANT(1.0), CONSTANT(0.33333333333333333), CONSTANT(0.2), sum);
}

// From x = 2^k m, with m within a factor of sqrt(2) of 1. It is finite for 0, and NaN for infinity.
INLINE real logarithm(real x) {
  const bits one = to_bits(CONSTANT(1.0));
  const bits biased = (to_bits(x) + (one - to_bits(CONSTANT(0.70710678118654752)))) >> (IS_DOUBLE ? 52 : 23);
  const real k = from_bits(to_bits(rounder()) + biased) - (rounder() + BY_PRECISION(127.0, 1023.0));
  const real m = from_bits(to_bits(x) - (biased << (IS_DOUBLE ? 52 : 23)) + one);
  const real s = (m - CONSTANT(1.0)) * reciprocal(m + CONSTANT(1.0));
  const real near_one = fused(s + s, inverse_tangent_series(s * s, 1 + 2 * IS_DOUBLE), x * CONSTANT(0.0));
  return fused(k, CONSTANT(0.69314718055994531), near_one);
}

// For x >= 0.
INLINE real raised(real x, real exponent) { return exponential(exponent * logarithm(x)); }

// The angle of (x, y), above -pi and up to pi; 0 at the origin.
INLINE real angle_of(real x, real y) {
  const real low = at_most(magnitude(x), magnitude(y));
  const real high = at_least(magnitude(y), magnitude(x));
  // Past pi / 8 the series is slow, so there the angle is measured from the diagonal.
  const real cut = high * CONSTANT(0.41421356237309505);
  const real rise = low > cut ? low - high : low;
  const real run = low > cut ? low + high : high;
  const real t = rise * reciprocal(run == CONSTANT(0.0) ? CONSTANT(1.0) : run);
  real angle = fused(t, inverse_tangent_series(-t * t, 2 + IS_DOUBLE),
                     low > cut ? CONSTANT(0.78539816339744831) : CONSTANT(0.0));
  angle = magnitude(y) > magnitude(x) ? CONSTANT(1.5707963267948966) - angle : angle;
  angle = x < CONSTANT(0.0) ? pi() - angle : angle;
  return y < CONSTANT(0.0) ? -angle : angle;
}
