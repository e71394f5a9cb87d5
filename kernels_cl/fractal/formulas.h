// The six fractals, written once for OpenCL C, CUDA and C++, on scalars or on vectors. This is their
// definition: one changed rounding changes a chaotic pixel. No product here feeds a plain sum, so a compiler
// finds nothing to contract.
//
// The includer provides
//   real, bits            a floating type, and an unsigned one of the same width, with their operators
//   fused                 a * b + c, rounded once
//   to_bits, from_bits    the same bits as the other type
//   CONSTANT(x)           a literal as a real
//   BY_PRECISION(s, d)    one of two literals as a real
//   IS_DOUBLE, INLINE
//   OWN_FORMULA           for a user's formula only: definitions of formula_start, formula_step,
//   formula_limit
#include "elementary.h"

// In the order of polykern::Fractal, and then the two forms of a user's formula.
enum {
  kMandelbrot,
  kJulia,
  kJuliaRabbit,
  kJuliaSine,
  kJuliaRational,
  kJuliaReciprocal,
  kFormula,
  kJuliaFormula
};

#ifdef OWN_FORMULA
#include "complex_functions.h"
OWN_FORMULA
#endif

// One coordinate of a pixel. Rows take a negative spacing, since they run downwards.
INLINE real coordinate(real index, real middle_index, real spacing, real centre) {
  return fused(index - middle_index, spacing, centre);
}

INLINE Complex first_z(int fractal, Complex point) {
#ifdef OWN_FORMULA
  if (fractal == kFormula) return formula_start(point);
#endif
  return fractal == kMandelbrot ? complex_of(CONSTANT(0.0), CONSTANT(0.0)) : point;
}

INLINE Complex added_c(int fractal, Complex point, Complex parameter) {
  return fractal == kMandelbrot || fractal == kFormula ? point : parameter;
}

// An orbit continues while this measure of z is below the escape limit.
INLINE real reach(int fractal, Complex z) { return fractal == kJuliaSine ? z.im * z.im : squared_norm(z); }

INLINE real limit(int fractal) {
#ifdef OWN_FORMULA
  if (fractal >= kFormula) return formula_limit();
#endif
  return fractal == kMandelbrot ? CONSTANT(4.0) : fractal == kJuliaSine ? CONSTANT(50.0) : CONSTANT(100.0);
}

INLINE Complex advance(int fractal, Complex z, Complex c) {
#ifdef OWN_FORMULA
  if (fractal >= kFormula) return formula_step(z, c);
#endif
  if (fractal <= kJuliaRabbit) return square_plus(z, c);
  if (fractal == kJuliaSine) return product(c, sine(z));

  const Complex z2 = product(z, z);
  if (fractal == kJuliaRational) return product_plus(c, inverse(product(z2, z)), z2);

  const Complex high =
      product_plus(complex_of(CONSTANT(0.15), CONSTANT(0.15)), z2, complex_of(CONSTANT(1.0), CONSTANT(0.0)));
  return inverse(product(product_plus(high, z2, complex_of(CONSTANT(-3.0), CONSTANT(3.0))), z));
}

// Two shortcuts follow. Neither changes a count, and the serial reference takes neither.

// One of these is negative if c is well inside the Mandelbrot set's main cardioid, or the disc beside it.
// There the orbit is drawn to a cycle and stays under |z| = 1.3. The margins make that pull over a thousand
// times stronger than the rounding of a step, so the count is the largest allowed.
INLINE real outside_cardioid(Complex c) {
  const real x = c.re - CONSTANT(0.25);
  const real q = fused(x, x, c.im * c.im);
  return fused(q, q + x, fused(CONSTANT(-0.25) * c.im, c.im, CONSTANT(0x1p-11)));
}

INLINE real outside_disc(Complex c) {
  const real x = c.re + CONSTANT(1.0);
  return fused(x, x, fused(c.im, c.im, CONSTANT(-0.062)));
}

// For z^2 + c with |c|^2 below this, an orbit at or past the limit grows at every step, by far more than a
// rounding, until it is infinite or NaN. So if z is within the limit now, it always was.
INLINE real no_return_bound(int fractal) { return limit(fractal) * CONSTANT(0.97); }
