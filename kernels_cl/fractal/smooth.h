// Makes a count continuous. It follows formulas.h, on scalars.

// Where |z| grows as a power, an orbit's potential log|z| / degree^steps is the same at every step far out.
INLINE real excess_by_potential(int fractal, Complex z, Complex c, real degree) {
  enum { kMostSteps = 64 };
  // Far enough for c not to matter, and near enough for one more step to fit f32.
  const real far_out =
      exponential(clamped(CONSTANT(70.0) * reciprocal(degree), CONSTANT(1.5), CONSTANT(14.0)));
  int steps = 0;
  for (; steps < kMostSteps && reach(fractal, z) < far_out; ++steps) z = advance(fractal, z, c);
  if (steps == kMostSteps) return CONSTANT(1.0);
  const real overshoot =
      logarithm(reach(fractal, z)) * reciprocal(logarithm(at_least(limit(fractal), CONSTANT(4.0))));
  return fused(-logarithm(overshoot), reciprocal(logarithm(degree)), (real)(steps + 1));
}

// For any other formula: how far through its last step the orbit crossed the limit.
INLINE real excess_by_crossing(int fractal, Complex z, Complex c) {
  const real before = logarithm(at_least(reach(fractal, z), CONSTANT(1e-30)));
  const real after = logarithm(reach(fractal, advance(fractal, z, c)));
  return CONSTANT(1.0) + (logarithm(limit(fractal)) - before) * reciprocal(after - before);
}

// The continuous count less the whole one, which f32 could not hold as a sum. z is the orbit's value `lag`
// steps before its count. `degree` is 0 unless |z| grows as a power.
INLINE float excess_of(int fractal, uint count, uint iterations, Complex z, uint lag, Complex c,
                       real degree) {
  if (count >= iterations) return 0;
  // An orbit that starts outside has no crossing. This meets the counts next to it.
  if (count == 0 && degree == 0)
    return reach(fractal, z) < CONSTANT(1e30) ? (float)(limit(fractal) * reciprocal(reach(fractal, z))) : 0;
  const real from_z =
      degree > 0 ? excess_by_potential(fractal, z, c, degree) : excess_by_crossing(fractal, z, c);
  const real excess = count == 0 ? from_z : from_z - (real)lag;
  return magnitude(excess) < CONSTANT(1000.0) ? (float)at_least(excess, -(real)count)
                                              : 0;  // else an overflow
}
