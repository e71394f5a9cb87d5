// The reciprocal, sine and exponential that the fractals are defined by. A device's own differ in the last
// bit, so these use only operations that IEEE 754 fixes. See formulas.h for what the includer provides.

typedef struct {
  real re;
  real im;
} Complex;

INLINE Complex complex_of(real re, real im) {
  const Complex z = {re, im};
  return z;
}

INLINE real squared_norm(Complex z) { return fused(z.re, z.re, z.im * z.im); }

INLINE Complex product(Complex a, Complex b) {
  return complex_of(fused(a.re, b.re, -(a.im * b.im)), fused(a.re, b.im, a.im * b.re));
}

// a b + c
INLINE Complex product_plus(Complex a, Complex b, Complex c) {
  return complex_of(fused(a.re, b.re, fused(-a.im, b.im, c.re)), fused(a.re, b.im, fused(a.im, b.re, c.im)));
}

INLINE Complex square_plus(Complex z, Complex c) {
  return complex_of(fused(z.re, z.re, fused(-z.im, z.im, c.re)), fused(z.re + z.re, z.im, c.im));
}

// Cubes the relative error of a guess at 1 / x.
INLINE real refine_reciprocal(real x, real guess) {
  const real error = fused(-x, guess, CONSTANT(1.0));
  return fused(guess, fused(error, error, error), guess);
}

// 1 / x, within an ulp; NaN for 0. Negating the exponent gives a guess good to 5%.
INLINE real reciprocal(real x) {
  const real guess = from_bits(to_bits(BY_PRECISION(0x1.e6238ep+126, 0x1.e623822fc16e6p+1022)) - to_bits(x));
  const real close = refine_reciprocal(x, refine_reciprocal(x, guess));
  return IS_DOUBLE ? fused(close, fused(-x, close, CONSTANT(1.0)), close) : close;
}

INLINE Complex inverse(Complex z) {
  const real scale = reciprocal(squared_norm(z));
  return complex_of(z.re * scale, -z.im * scale);
}

// a + b t + c t^2 + rest t^3
INLINE real horner(real t, real a, real b, real c, real rest) {
  return fused(t, fused(t, fused(t, rest, c), b), a);
}

// The sum of t^n / (2n)!, which is cosh r for t = r^2 and cos r for t = -r^2. `thirds`, from 1 to 3, takes
// 4, 7 or 11 terms.
INLINE real even_series(real t, int thirds) {
  real sum = thirds == 1 ? CONSTANT(1.38888888888888894e-03) : CONSTANT(2.08767569878681002e-09);
  if (thirds >= 3) {
    sum = fused(t, CONSTANT(4.11031762331216484e-19), CONSTANT(1.56192069685862253e-16));
    sum = horner(t, CONSTANT(2.08767569878681002e-09), CONSTANT(1.14707455977297245e-11),
                 CONSTANT(4.77947733238738525e-14), sum);
  }
  if (thirds >= 2)
    sum = horner(t, CONSTANT(1.38888888888888894e-03), CONSTANT(2.48015873015873016e-05),
                 CONSTANT(2.75573192239858883e-07), sum);
  return horner(t, CONSTANT(1.0), CONSTANT(0.5), CONSTANT(4.16666666666666644e-02), sum);
}

// The sum of t^n / (2n + 1)!, which is likewise sinh r / r or sin r / r.
INLINE real odd_series(real t, int thirds) {
  real sum = thirds == 1 ? CONSTANT(1.98412698412698413e-04) : CONSTANT(1.60590438368216133e-10);
  if (thirds >= 3) {
    sum = fused(t, CONSTANT(1.95729410633912626e-20), CONSTANT(8.22063524662432950e-18));
    sum = horner(t, CONSTANT(1.60590438368216133e-10), CONSTANT(7.64716373181981641e-13),
                 CONSTANT(2.81145725434552060e-15), sum);
  }
  if (thirds >= 2)
    sum = horner(t, CONSTANT(1.98412698412698413e-04), CONSTANT(2.75573192239858925e-06),
                 CONSTANT(2.50521083854417202e-08), sum);
  return horner(t, CONSTANT(1.0), CONSTANT(1.66666666666666657e-01), CONSTANT(8.33333333333333322e-03), sum);
}

// Adding this rounds to a whole number, and leaves that number in the lowest bits.
INLINE real rounder(void) { return BY_PRECISION(0x1.8p+23, 0x1.8p+52); }

// cos x + i sin x, from x = k pi + r.
INLINE Complex cos_and_sin(real x) {
  const real rounded = fused(x, CONSTANT(0.31830988618379067), rounder());
  const real k = rounded - rounder();
  const real r = fused(k, BY_PRECISION(8.7422780e-8, -1.2246467991473532e-16),
                       fused(-k, CONSTANT(3.14159265358979324), x));
  const real t = -r * r;
  const real sign = from_bits(to_bits(CONSTANT(1.0)) - (to_bits(rounded) << (IS_DOUBLE ? 63 : 31)));
  return complex_of(sign * even_series(t, 2 + IS_DOUBLE), sign * r * odd_series(t, 2 + IS_DOUBLE));
}

// cosh y + i sinh y for |y| < 80, from y = k ln 2 + r. The addition theorems keep sinh accurate near 0.
INLINE Complex cosh_and_sinh(real y) {
  const real rounded = fused(y, CONSTANT(1.4426950408889634), rounder());
  const real k = rounded - rounder();
  const real r = fused(k, BY_PRECISION(1.9046543e-9, -2.3190468138462996e-17),
                       fused(-k, CONSTANT(0.69314718055994531), y));
  const real cosh_r = even_series(r * r, 1 + IS_DOUBLE);
  const real sinh_r = r * odd_series(r * r, 1 + IS_DOUBLE);
  const bits exponent = to_bits(rounded) << (IS_DOUBLE ? 52 : 23);
  const real half_up = from_bits(to_bits(CONSTANT(0.5)) + exponent);  // 2^k / 2
  const real half_down = from_bits(to_bits(CONSTANT(0.5)) - exponent);
  const real cosh_k = half_up + half_down;
  const real sinh_k = half_up - half_down;
  return complex_of(fused(cosh_k, cosh_r, sinh_k * sinh_r), fused(sinh_k, cosh_r, cosh_k * sinh_r));
}

INLINE Complex sine(Complex z) {
  const Complex circular = cos_and_sin(z.re);
  const Complex hyperbolic = cosh_and_sinh(z.im);
  return complex_of(circular.im * hyperbolic.re, circular.re * hyperbolic.im);
}
