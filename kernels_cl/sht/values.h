// The table of Legendre values: a recurrence in f64 whatever T is, for up to RUN rings at a time.
//
// Near the poles P(m, m) is far below the range of f64, and yet its successors grow large enough to matter.
// So `starts` holds it times 2^900, which is room enough up to T3000. What stays below 2^-80 is stored as 0,
// so that no sum meets a denormal. `steps` holds, for each coefficient, the two factors that lead to the
// next.
//
// The includer provides RUN and FOR_RINGS, a loop that a CPU vectorises.

INLINE void tabulate_run(GLOBAL T* table, GLOBAL const double* sines, GLOBAL const double* starts,
                         GLOBAL const double* steps, const struct Sphere sphere, uint m, uint ring) {
  const uint rings = RUN == 1 || ring + RUN <= sphere.pitch ? RUN : sphere.pitch - ring;
  double sine[RUN];
  double before[RUN];
  double value[RUN];
  FOR_RINGS(i, rings) {
    sine[i] = sines[ring + i];
    before[i] = 0;
    value[i] = starts[(ulong)m * sphere.pitch + ring + i];
  }
  table += table_at(sphere, m) + ring;
  steps += 2 * first_of_order(sphere, m);
  for (ulong row = 0; row < degrees_of_order(sphere, m); ++row) {
    const double rise = steps[2 * row];
    const double fall = steps[2 * row + 1];
    FOR_RINGS(i, rings) {
      const double now = value[i];
      const double scale = fabs(now) < 0x1p820 ? 0.0 : 0x1p-900;
      table[row * sphere.pitch + i] = (T)(now * scale);
      value[i] = rise * (sine[i] * now) - fall * before[i];
      before[i] = now;
    }
  }
}
