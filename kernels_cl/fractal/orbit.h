// Follows one pixel's orbit, on scalars. The host's serial reference also uses `plain_orbit`.

typedef struct {
  uint count;
  Complex last;  // with KEEPS_LAST, the last z within the limit; the first z if none was
} Orbit;

INLINE Orbit orbit_of(uint count, Complex last) {
  const Orbit orbit = {count, last};
  return orbit;
}

// Goes on from z, testing before every step.
INLINE Orbit step_with_tests(int fractal, Complex z, Complex c, Orbit orbit, uint most) {
  for (; orbit.count < most && reach(fractal, z) < limit(fractal); ++orbit.count) {
    // Without the test, NVRTC moves a Julia set's c out of the uniform registers, which costs 7% on Hopper.
    if (KEEPS_LAST) orbit.last = z;
    z = advance(fractal, z, c);
  }
  return orbit;
}

INLINE Orbit plain_orbit(int fractal, Complex point, Complex parameter, uint iterations) {
  const Complex z = first_z(fractal, point);
  return step_with_tests(fractal, z, added_c(fractal, point, parameter), orbit_of(0, z), iterations);
}
