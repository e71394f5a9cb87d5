// The operations of a user's formula, beside those of functions.h. Branch cuts are the usual ones.

INLINE Complex from_real(real x) { return complex_of(x, CONSTANT(0.0)); }
INLINE Complex plus(Complex a, Complex b) { return complex_of(a.re + b.re, a.im + b.im); }
INLINE Complex negated(Complex z) { return complex_of(-z.re, -z.im); }
INLINE Complex conjugate(Complex z) { return complex_of(z.re, -z.im); }
INLINE Complex times_i(Complex z) { return complex_of(-z.im, z.re); }
INLINE Complex over_i(Complex z) { return complex_of(z.im, -z.re); }
INLINE Complex squared(Complex z) {
  return complex_of(fused(z.re, z.re, -(z.im * z.im)), (z.re + z.re) * z.im);
}
// A product whose first factor is known to be real.
INLINE Complex scaled(Complex factor, Complex z) { return complex_of(factor.re * z.re, factor.re * z.im); }

INLINE Complex real_part(Complex z) { return from_real(z.re); }
INLINE Complex imaginary_part(Complex z) { return from_real(z.im); }
INLINE Complex absolute_parts(Complex z) { return complex_of(magnitude(z.re), magnitude(z.im)); }
INLINE Complex modulus(Complex z) { return from_real(square_root(squared_norm(z))); }
INLINE Complex argument(Complex z) { return from_real(angle_of(z.re, z.im)); }

INLINE Complex complex_exp(Complex z) { return scaled(from_real(exponential(z.re)), cos_and_sin(z.im)); }

INLINE Complex complex_log(Complex z) {
  return complex_of(CONSTANT(0.5) * logarithm(squared_norm(z)), angle_of(z.re, z.im));
}

INLINE Complex complex_power(Complex z, Complex exponent) {
  const real is_nonzero = squared_norm(z) == CONSTANT(0.0) ? CONSTANT(0.0) : CONSTANT(1.0);
  const real kept = exponent.re > CONSTANT(0.0) ? is_nonzero : CONSTANT(1.0);
  return scaled(from_real(kept), complex_exp(product(exponent, complex_log(z))));
}

INLINE Complex complex_sqrt(Complex z) {
  const real larger_squared = CONSTANT(0.5) * (square_root(squared_norm(z)) + magnitude(z.re));
  const real scale = reciprocal_root(larger_squared);
  const real larger = larger_squared * scale;
  const real smaller = CONSTANT(0.5) * magnitude(z.im) * scale;
  const real im = z.re < CONSTANT(0.0) ? larger : smaller;
  return complex_of(z.re < CONSTANT(0.0) ? smaller : larger, z.im < CONSTANT(0.0) ? -im : im);
}

// Past `bound`, the imaginary part would overflow what follows, and changes no count.
INLINE Complex within(Complex z, real bound) { return complex_of(z.re, clamped(z.im, -bound, bound)); }

INLINE Complex complex_sin(Complex z) { return sine(within(z, CONSTANT(79.0))); }

INLINE Complex complex_cos(Complex z) {
  const Complex circular = cos_and_sin(z.re);
  const Complex hyperbolic = cosh_and_sinh(within(z, CONSTANT(79.0)).im);
  return complex_of(circular.re * hyperbolic.re, -circular.im * hyperbolic.im);
}

INLINE Complex complex_tan(Complex z) {
  z = within(z, CONSTANT(20.0));
  return product(complex_sin(z), inverse(complex_cos(z)));
}

INLINE Complex complex_sinh(Complex z) { return over_i(complex_sin(times_i(z))); }
INLINE Complex complex_cosh(Complex z) { return complex_cos(times_i(z)); }
INLINE Complex complex_tanh(Complex z) { return over_i(complex_tan(times_i(z))); }

// It is odd, and is computed in the right half-plane, where the sum does not cancel.
INLINE Complex complex_asinh(Complex z) {
  const Complex sign = from_real(z.re < CONSTANT(0.0) ? CONSTANT(-1.0) : CONSTANT(1.0));
  z = scaled(sign, z);
  return scaled(sign, complex_log(plus(z, complex_sqrt(square_plus(z, from_real(CONSTANT(1.0)))))));
}

INLINE Complex complex_acosh(Complex z) {
  const Complex above = complex_sqrt(complex_of(z.re + CONSTANT(1.0), z.im));
  return complex_log(product_plus(above, complex_sqrt(complex_of(z.re - CONSTANT(1.0), z.im)), z));
}

INLINE Complex complex_atanh(Complex z) {
  const Complex above = complex_log(complex_of(CONSTANT(1.0) + z.re, z.im));
  const Complex below = complex_log(complex_of(CONSTANT(1.0) - z.re, -z.im));
  return scaled(from_real(CONSTANT(0.5)), plus(above, negated(below)));
}

INLINE Complex complex_asin(Complex z) { return over_i(complex_asinh(times_i(z))); }
INLINE Complex complex_acos(Complex z) {
  return plus(from_real(CONSTANT(0.5) * pi()), negated(complex_asin(z)));
}
INLINE Complex complex_atan(Complex z) { return over_i(complex_atanh(times_i(z))); }
