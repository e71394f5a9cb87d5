// Estimates of the distance to two solid fractals, on scalars or on vectors, in f32. A lane that has finished
// is frozen, so its result is that of a scalar. It follows fractal/elementary.h.

// In the order of solid::Shape.
enum { kQuaternionJulia, kMandelbulb };

typedef struct {
  real x;
  real y;
  real z;
} Vector;

INLINE Vector vector_of(real x, real y, real z) {
  const Vector v = {x, y, z};
  return v;
}

INLINE real dot_product(Vector a, Vector b) { return fused(a.x, b.x, fused(a.y, b.y, a.z * b.z)); }
INLINE Vector stretched(Vector v, real factor) { return vector_of(v.x * factor, v.y * factor, v.z * factor); }
INLINE Vector unit(Vector v) { return stretched(v, reciprocal_root(dot_product(v, v))); }

INLINE Vector along(Vector from, Vector direction, real length) {
  return vector_of(fused(direction.x, length, from.x), fused(direction.y, length, from.y),
                   fused(direction.z, length, from.z));
}

typedef struct {
  float c[4];
  float bound;  // the radius of a sphere that holds the solid
  uint iterations;
} Solid;

typedef struct {
  real distance;
  real trap;  // the orbit's least squared norm, which colours the surface
} Estimate;

// |z| log|z| / 2|z'|, from the squares of both.
INLINE Estimate estimate_of(real norm, real slope_norm, real trap) {
  const Estimate estimate = {
      CONSTANT(0.25) * logarithm(norm) * square_root(norm) * reciprocal_root(slope_norm), trap};
  return estimate;
}

// q <- q^2 + c, in the slice where q's last part is 0.
INLINE Estimate quaternion_julia(Solid solid, Vector point) {
  real scalar = point.x;
  Vector imaginary = vector_of(point.y, point.z, CONSTANT(0.0));
  real norm = dot_product(point, point);
  real slope_norm = CONSTANT(1.0);
  real trap = norm;
  for (uint step = 0; step < solid.iterations && any_of(norm < CONSTANT(256.0)); ++step) {
    const mask goes_on = norm < CONSTANT(256.0);
    const Vector c = vector_of((real)solid.c[1], (real)solid.c[2], (real)solid.c[3]);
    const real next_scalar = fused(scalar, scalar, (real)solid.c[0] - dot_product(imaginary, imaginary));
    imaginary = along(c, imaginary, scalar + scalar);
    scalar = next_scalar;
    slope_norm =
        goes_on ? clamped(CONSTANT(4.0) * norm * slope_norm, CONSTANT(1e-30), CONSTANT(1e30)) : slope_norm;
    norm = goes_on ? fused(scalar, scalar, dot_product(imaginary, imaginary)) : norm;
    trap = at_most(trap, norm);
  }
  return estimate_of(norm, slope_norm, trap);
}

INLINE Complex whole_power(Complex z, int power) {
  Complex result = z;
  for (int bit = 3; bit >= 0; --bit) {
    if (power >> bit <= 1) continue;
    result = product(result, result);
    if (power >> bit & 1) result = product(result, z);
  }
  return result;
}

// White and Nylander's: raise the radius to the power, multiply both angles by it, and add the point. Each
// angle is the argument of a complex number, so this needs no trigonometry. The pole is the y axis.
INLINE Estimate mandelbulb(Solid solid, int power, Vector point) {
  Vector v = point;
  real norm = dot_product(v, v);
  real slope = CONSTANT(1.0);
  real trap = norm;
  for (uint step = 0; step < solid.iterations && any_of(norm < CONSTANT(16.0)); ++step) {
    const mask goes_on = norm < CONSTANT(16.0);
    const real ring_norm = fused(v.x, v.x, v.z * v.z);
    const real inverse_ring = reciprocal_root(ring_norm);
    const Complex longitude = whole_power(complex_of(v.z * inverse_ring, v.x * inverse_ring), power);
    const Complex latitude = whole_power(complex_of(v.y, ring_norm * inverse_ring), power);
    real growth = power % 2 == 0 ? (float)power * square_root(norm) : (real)(float)power;
    for (int taken = 0; taken < (power - 1) / 2; ++taken) growth *= norm;
    v = vector_of(fused(latitude.im, longitude.im, point.x), latitude.re + point.y,
                  fused(latitude.im, longitude.re, point.z));
    slope = goes_on ? at_most(fused(growth, slope, CONSTANT(1.0)), CONSTANT(1e15)) : slope;
    norm = goes_on ? dot_product(v, v) : norm;
    trap = at_most(trap, norm);
  }
  return estimate_of(norm, slope * slope, trap);
}

INLINE Estimate estimate_at(int shape, int power, Solid solid, Vector point) {
  return shape == kMandelbulb ? mandelbulb(solid, power, point) : quaternion_julia(solid, point);
}
