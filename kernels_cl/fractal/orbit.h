// Counts one pixel's iterations, on scalars. The host's serial reference also uses `count_plainly`.

// Steps z on from `count`, testing before every step, and returns the new count.
INLINE uint step_with_tests(int fractal, Complex* z, Complex c, uint count, uint most) {
  for (; count < most && reach(fractal, *z) < limit(fractal); ++count) *z = advance(fractal, *z, c);
  return count;
}

INLINE uint count_plainly(int fractal, Complex point, Complex parameter, uint iterations) {
  Complex z = first_z(fractal, point);
  return step_with_tests(fractal, &z, added_c(fractal, point, parameter), 0, iterations);
}
