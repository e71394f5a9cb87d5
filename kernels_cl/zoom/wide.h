// Complex numbers with an exponent of their own, for what is too small for f64. It follows
// fractal/elementary.h, on f64 scalars.

// (re + i im) 2^exponent. Once normalised, the larger part is from 1 to 2 in size.
typedef struct {
  double re;
  double im;
  int exponent;
} Wide;

// Low enough to lose every comparison, and high enough that two can be added.
enum { kExponentOfZero = -(1 << 28) };

INLINE Wide wide_of(double re, double im, int exponent) {
  const Wide z = {re, im, exponent};
  return z;
}

// For n up to 1023. What is far below any last bit becomes 0, since denormals are slow on CPUs.
INLINE double power_of_two(int n) { return n < -900 ? 0 : from_bits((ulong)(n + 1023) << 52); }

INLINE Wide normalised(double re, double im, int exponent) {
  const double larger = at_least(magnitude(re), magnitude(im));
  const int shift = (int)(to_bits(larger) >> 52) - 1023;
  if (larger == 0 || exponent + shift < kExponentOfZero) return wide_of(0, 0, kExponentOfZero);
  return wide_of(re * power_of_two(-shift), im * power_of_two(-shift), exponent + shift);
}

INLINE Complex narrowed(Wide z) {
  return complex_of(z.re * power_of_two(z.exponent), z.im * power_of_two(z.exponent));
}

INLINE Wide wide_sum(Wide a, Wide b) {
  const int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
  const double scale_a = power_of_two(a.exponent - exponent);
  const double scale_b = power_of_two(b.exponent - exponent);
  return normalised(fused(a.re, scale_a, b.re * scale_b), fused(a.im, scale_a, b.im * scale_b), exponent);
}

// Not normalised: a sum always follows.
INLINE Wide wide_product(Wide a, Wide b) {
  const Complex z = product(complex_of(a.re, a.im), complex_of(b.re, b.im));
  return wide_of(z.re, z.im, a.exponent + b.exponent);
}

// Whether |a| < |b|, for normalised numbers.
INLINE bool is_smaller(Wide a, Wide b) {
  const int lead = a.exponent - b.exponent;
  if (lead < -1 || lead > 1) return lead < 0;
  return squared_norm(complex_of(a.re, a.im)) * power_of_two(2 * lead) < squared_norm(complex_of(b.re, b.im));
}
