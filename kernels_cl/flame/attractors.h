// Orbits that are drawn into the histogram. It follows histogram.h, on scalars.

// In the order of flame::System.
enum { kLorenz, kRossler, kHenon, kBuddhabrot };

typedef struct {
  Film film;
  uint seed_low;
  uint seed_high;
  uint steps;       // points drawn by each work-item; for the Buddhabrot, values of c tried
  uint iterations;  // a flow's time steps, or the Buddhabrot's limit
} Orbits;

#define ORBIT_PARAMETERS GLOBAL ulong *bins, GLOBAL uint *carries, GLOBAL const ulong *shades, Orbits orbits

INLINE void plot(Complex point, float colour, ORBIT_PARAMETERS) {
  const Hit hit = hit_at(orbits.film, point, colour);
  if (hit.bin != NO_BIN) add_hit(bins, carries, hit.bin, shades[hit.shade]);
}

typedef struct {
  float x;
  float y;
  float z;
} State;

INLINE State state_of(float x, float y, float z) {
  const State state = {x, y, z};
  return state;
}

INLINE State moved_by(State from, State velocity, float time) {
  return state_of(fused(velocity.x, time, from.x), fused(velocity.y, time, from.y),
                  fused(velocity.z, time, from.z));
}

// Lorenz's has sigma = 10, rho = 28 and beta = 8/3. Rossler's has a = b = 0.2 and c = 5.7.
INLINE State velocity_at(int system, State s) {
  if (system == kLorenz)
    return state_of(10.0f * (s.y - s.x), fused(s.x, 28.0f - s.z, -s.y), fused(s.x, s.y, -2.6666667f * s.z));
  return state_of(-s.y - s.z, fused(0.2f, s.y, s.x), fused(s.z, s.x - 5.7f, 0.2f));
}

INLINE State runge_kutta_step(int system, State s, float time) {
  const State first = velocity_at(system, s);
  const State second = velocity_at(system, moved_by(s, first, 0.5f * time));
  const State third = velocity_at(system, moved_by(s, second, 0.5f * time));
  const State fourth = velocity_at(system, moved_by(s, third, time));
  const State sum = moved_by(moved_by(moved_by(first, second, 2.0f), third, 2.0f), fourth, 1.0f);
  return moved_by(s, sum, time * 0.16666667f);
}

INLINE float time_step_of(int system) { return system == kLorenz ? 0.01f : 0.04f; }

// One long orbit, of which the host has computed every time step as `knots`. Each point is at a random moment
// between two of them, so the line is even. It is coloured by speed.
INLINE void draw_flow(int system, Stream stream, uint seat, GLOBAL const State* knots, ORBIT_PARAMETERS) {
  for (uint step = 0; step < orbits.steps; ++step) {
    const ulong moment = (ulong)drawn(stream, kFlock * step + seat) * orbits.iterations;
    const State s =
        runge_kutta_step(system, knots[moment >> 32], (float)(uint)moment * 0x1p-32f * time_step_of(system));
    const State v = velocity_at(system, s);
    const float speed = square_root(fused(v.x, v.x, fused(v.y, v.y, v.z * v.z)));
    const Complex seen = system == kLorenz ? complex_of(s.x, s.z)
                                           : complex_of(fused(0.8f, s.x, 0.6f * s.y),
                                                        fused(-0.3f, s.x, fused(0.4f, s.y, 0.866f * s.z)));
    plot(seen, speed * (system == kLorenz ? 0.0045f : 0.055f), bins, carries, shades, orbits);
  }
}

// a = 1.4 and b = 0.3. Coloured by where the point has lately been.
INLINE void draw_henon(bits* dice, ORBIT_PARAMETERS) {
  const uint settling_steps = 100;
  Complex z;
  z.re = 0.1f * roll_signed(dice);
  z.im = 0.1f * roll_signed(dice);
  float colour = 0;
  for (uint step = 0; step < settling_steps + orbits.steps; ++step) {
    colour = fused(0.5f, colour, z.re > 0 ? 0.5f : 0);
    // Noise in the last bits keeps an f32 orbit from falling into a cycle.
    z = complex_of(fused(-1.4f * z.re, z.re, fused(roll_signed(dice), 1e-7f, z.im) + 1.0f), 0.3f * z.re);
    if (step >= settling_steps) plot(complex_of(z.re, 2.0f * z.im), colour, bins, carries, shades, orbits);
  }
}

// The orbits of z^2 + c that escape, coloured by their length, with the real axis running down. Each is run
// twice, to find its length and to draw it. That is one flat loop, so that no thread of a warp waits for
// another's long orbit.
INLINE void draw_buddhabrot(Stream stream, uint seat, ORBIT_PARAMETERS) {
  const uint shortest = orbits.iterations < 100 ? 2 : 12;  // shorter orbits only add a haze
  const float per_shortest = reciprocal((float)shortest);
  const float colour_scale = reciprocal(logarithm((float)(orbits.iterations + 1) * per_shortest));
  Complex c = complex_of(0, 0);
  Complex z = c;
  uint count = orbits.iterations;
  bool is_drawing = false;
  float colour = 0;
  for (uint tried = 0;;) {
    if (count >= orbits.iterations) {
      if (tried == orbits.steps) return;
      const uint turn = 2 * (kFlock * tried++ + seat);
      c = complex_of((float)(int)drawn(stream, turn) * 0x1p-30f,
                     (float)(int)drawn(stream, turn + 1) * 0x1p-30f);
      if (outside_cardioid(c) < 0 || outside_disc(c) < 0) continue;
      z = c;
      count = 0;
      is_drawing = false;
    }
    z = square_plus(z, c);
    ++count;
    if (squared_norm(z) < 4) {
      if (is_drawing) plot(complex_of(z.im, -z.re), colour, bins, carries, shades, orbits);
    } else if (is_drawing || count < shortest) {
      count = orbits.iterations;
    } else {
      colour = logarithm((float)count * per_shortest) * colour_scale;
      is_drawing = true;
      z = c;
      count = 0;
    }
  }
}

INLINE void draw_orbit(int system, uint flock, uint seat, GLOBAL const State* knots, ORBIT_PARAMETERS) {
  const Stream stream = stream_of(orbits.seed_low, orbits.seed_high, flock);
  bits dice = drawn(stream, seat);
  if (system == kHenon) {
    draw_henon(&dice, bins, carries, shades, orbits);
  } else if (system == kBuddhabrot) {
    draw_buddhabrot(stream, seat, bins, carries, shades, orbits);
  } else {
    draw_flow(system, stream, seat, knots, bins, carries, shades, orbits);
  }
}
