// Counts one pixel's steps with few escape tests, for GPUs. A step of z^2 + c is four instructions, and the
// test four more. So after LEAD_IN tested steps, which is all that most pixels need, an orbit runs BATCH
// steps at a time untested. The batch in which it escaped is rerun with tests, by all of a warp's threads
// together. The other fractals' steps cost far more than their tests, and their orbits can re-enter.
#include "orbit.h"

// `iterations` is at least LEAD_IN.
INLINE Orbit quadratic_orbit(int fractal, Complex point, Complex parameter, uint iterations) {
  const Complex c = added_c(fractal, point, parameter);
  Complex z = first_z(fractal, point);
  Complex last = z;
#pragma unroll
  for (uint count = 0; count < LEAD_IN; ++count) {
    if (!(reach(fractal, z) < limit(fractal))) return orbit_of(count, last);
    last = z;
    z = advance(fractal, z, c);
  }
  if (fractal == kMandelbrot && (outside_cardioid(c) < 0 || outside_disc(c) < 0))
    return orbit_of(iterations, last);

  uint count = LEAD_IN;
  if (squared_norm(c) < no_return_bound(fractal)) {
    for (; iterations - count >= BATCH; count += BATCH) {
      Complex ahead = z;
#pragma unroll
      for (int taken = 0; taken < BATCH; ++taken) ahead = advance(fractal, ahead, c);
      if (!(reach(fractal, ahead) < limit(fractal))) break;
      z = ahead;
    }
  }
  return step_with_tests(fractal, z, c, orbit_of(count, last), iterations);
}

INLINE Orbit orbit_in_batches(int fractal, Complex point, Complex parameter, uint iterations) {
  if (fractal > kJuliaRabbit) return plain_orbit(fractal, point, parameter, iterations);
  // A limit within the lead-in is applied afterwards, which spares every pixel a branch.
  const Orbit orbit = quadratic_orbit(fractal, point, parameter, max(iterations, (uint)LEAD_IN));
  return orbit_of(min(orbit.count, iterations), orbit.last);
}
