// A flame's variations, on scalars or on vectors. Where flam3 and the paper differ, these follow flam3, for
// which people's files were made. Only those in the bit mask USED_VARIATIONS are compiled.
#include "variation_list.h"

// One variation of one transform.
typedef struct {
  uint variation;
  float weight;
  float parameters[4];
} Term;

// A point after the affine map, whose coefficients some variations use: x' = a x + b y + c, y' = d x + e y +
// f.
typedef struct {
  real x;
  real y;
  real r2;
  real weight;
  real p[4];
  real b, c, e, f;
} Input;

INLINE real tiny(void) { return CONSTANT(1e-10); }
INLINE real over(real a, real b) { return a * reciprocal(b); }
INLINE real remainder_of(real a, real b) { return fused(-b, trunc(over(a, b)), a); }
INLINE Complex times(real factor, real x, real y) { return complex_of(factor * x, factor * y); }

// cos + i sin, of an angle of any size.
INLINE Complex turn(real angle) {
  const real turns = angle * CONSTANT(0.15915494309189535);
  return cos_and_sin((turns - floor(turns + CONSTANT(0.5))) * CONSTANT(6.2831853071795865));
}
INLINE real sin_of(real angle) { return turn(angle).im; }
INLINE real cos_of(real angle) { return turn(angle).re; }
INLINE real tan_of(real angle) { return over(turn(angle).im, turn(angle).re); }
INLINE Complex polar_point(real length, real angle) { return times(length, turn(angle).re, turn(angle).im); }
INLINE Complex swapped(Complex z) { return complex_of(z.im, z.re); }

INLINE real radius(Input in) { return square_root(in.r2); }
// From the y axis; and from the x axis.
INLINE real theta(Input in) { return angle_of(in.y, in.x); }
INLINE real phi(Input in) { return angle_of(in.x, in.y); }
INLINE real sin_theta(Input in) { return in.x * reciprocal_root(in.r2); }
INLINE real cos_theta(Input in) { return in.y * reciprocal_root(in.r2); }
INLINE real roll_angle(bits* dice) { return roll(dice) * CONSTANT(6.2831853071795865); }

INLINE real roll_bell(bits* dice) {
  real sum = CONSTANT(-2.0);
  for (int rolled = 0; rolled < 4; ++rolled) sum += roll(dice);
  return sum;
}

// Moves an angle half a sector one way or the other, by which half of its sector it is in.
INLINE real fanned(real angle, real width_root, real shift) {
  const real sector = pi() * fused(width_root, width_root, tiny());
  const real middle = CONSTANT(0.5) * sector;
  return remainder_of(angle + shift, sector) > middle ? angle - middle : angle + middle;
}

INLINE real ringed(real r, real width_root) {
  const real width = fused(width_root, width_root, tiny());
  return fused(r, CONSTANT(1.0) - width, remainder_of(r + width, width + width) - width);
}

INLINE real mirrored_in_cell(real x, real size) {
  return size == CONSTANT(0.0) ? x
                               : fused(fused(CONSTANT(2.0), floor(over(x, size)), CONSTANT(1.0)), size, -x);
}

// One of the p[0] roots, at random. With `mirrors`, every other one is a mirror image.
INLINE Complex root_of(Input in, bits* dice, bool mirrors) {
  const real root = floor(magnitude(in.p[0]) * roll(dice));
  const real is_odd = fused(CONSTANT(-2.0), floor(CONSTANT(0.5) * root), root);
  const real angle = mirrors ? phi(in) * fused(CONSTANT(-2.0), is_odd, CONSTANT(1.0)) : phi(in);
  return polar_point(raised(in.r2, CONSTANT(0.5) * over(in.p[1], in.p[0])),
                     over(fused(CONSTANT(6.2831853071795865), root, angle), in.p[0]));
}

#define VARIATION(name) INLINE Complex vary_##name(Input in, bits* dice)

// Each is then multiplied by its weight, which some also use within.
VARIATION(linear) { return complex_of(in.x, in.y); }
VARIATION(sinusoidal) { return complex_of(sin_of(in.x), sin_of(in.y)); }
VARIATION(spherical) { return times(reciprocal(in.r2 + tiny()), in.x, in.y); }
VARIATION(swirl) { return product(swapped(turn(in.r2)), complex_of(in.x, in.y)); }
VARIATION(horseshoe) {
  return times(reciprocal_root(in.r2), (in.x - in.y) * (in.x + in.y), (in.x + in.x) * in.y);
}
VARIATION(polar) { return complex_of(theta(in) * CONSTANT(0.31830989), radius(in) - CONSTANT(1.0)); }
VARIATION(handkerchief) {
  return times(radius(in), sin_of(theta(in) + radius(in)), cos_of(theta(in) - radius(in)));
}
VARIATION(heart) {
  return times(radius(in), sin_of(theta(in) * radius(in)), -cos_of(theta(in) * radius(in)));
}
VARIATION(disc) { return swapped(polar_point(theta(in) * CONSTANT(0.31830989), pi() * radius(in))); }
VARIATION(spiral) {
  return times(reciprocal(radius(in) + tiny()), cos_theta(in) + sin_of(radius(in)),
               sin_theta(in) - cos_of(radius(in)));
}
VARIATION(hyperbolic) { return complex_of(over(sin_theta(in), radius(in) + tiny()), in.y); }
VARIATION(diamond) {
  return complex_of(sin_theta(in) * cos_of(radius(in)), cos_theta(in) * sin_of(radius(in)));
}
VARIATION(ex) {
  const real first = sin_of(theta(in) + radius(in));
  const real second = cos_of(theta(in) - radius(in));
  const real second_cubed = second * second * second;
  return times(radius(in), fused(first * first, first, second_cubed),
               fused(first * first, first, -second_cubed));
}
VARIATION(julia) {
  const real root = square_root(radius(in));
  return polar_point(roll(dice) < CONSTANT(0.5) ? root : -root, CONSTANT(0.5) * theta(in));
}
VARIATION(bent) {
  return complex_of(in.x < CONSTANT(0.0) ? in.x + in.x : in.x,
                    in.y < CONSTANT(0.0) ? CONSTANT(0.5) * in.y : in.y);
}
VARIATION(waves) {
  return complex_of(fused(in.b, sin_of(over(in.y, fused(in.c, in.c, tiny()))), in.x),
                    fused(in.e, sin_of(over(in.x, fused(in.f, in.f, tiny()))), in.y));
}
VARIATION(eyefish) { return times(over(CONSTANT(2.0), radius(in) + CONSTANT(1.0)), in.x, in.y); }
VARIATION(fisheye) { return swapped(vary_eyefish(in, dice)); }
VARIATION(popcorn) {
  return complex_of(fused(in.c, sin_of(tan_of(CONSTANT(3.0) * in.y)), in.x),
                    fused(in.f, sin_of(tan_of(CONSTANT(3.0) * in.x)), in.y));
}
VARIATION(exponential) { return polar_point(exponential(in.x - CONSTANT(1.0)), pi() * in.y); }
VARIATION(power) { return times(raised(in.r2, CONSTANT(0.5) * sin_theta(in)), cos_theta(in), sin_theta(in)); }
VARIATION(cosine) {
  const Complex hyperbolic = cosh_and_sinh(clamped(in.y, CONSTANT(-79.0), CONSTANT(79.0)));
  return complex_of(cos_of(pi() * in.x) * hyperbolic.re, -sin_of(pi() * in.x) * hyperbolic.im);
}
VARIATION(rings) { return times(ringed(radius(in), in.c), cos_theta(in), sin_theta(in)); }
VARIATION(fan) { return polar_point(radius(in), fanned(theta(in), in.c, in.f)); }
VARIATION(blob) {
  const real wave = fused(CONSTANT(0.5), sin_of(in.p[2] * theta(in)), CONSTANT(0.5));
  return times(fused(in.p[1] - in.p[0], wave, in.p[0]), in.x, in.y);
}
VARIATION(pdj) {
  return complex_of(sin_of(in.p[0] * in.y) - cos_of(in.p[1] * in.x),
                    sin_of(in.p[2] * in.x) - cos_of(in.p[3] * in.y));
}
VARIATION(fan2) { return swapped(polar_point(radius(in), fanned(theta(in), in.p[0], in.p[1]))); }
VARIATION(rings2) { return times(ringed(radius(in), in.p[0]), sin_theta(in), cos_theta(in)); }
VARIATION(bubble) { return times(reciprocal(fused(CONSTANT(0.25), in.r2, CONSTANT(1.0))), in.x, in.y); }
VARIATION(cylinder) { return complex_of(sin_of(in.x), in.y); }
VARIATION(perspective) {
  const Complex tilt = turn(in.p[0] * CONSTANT(1.5707963));
  return times(over(in.p[1], fused(-in.y, tilt.im, in.p[1])), in.x, in.y * tilt.re);
}
VARIATION(blur) {
  const real angle = roll_angle(dice);
  return polar_point(roll(dice), angle);
}
VARIATION(noise) {
  const Complex factors = vary_blur(in, dice);
  return complex_of(in.x * factors.re, in.y * factors.im);
}
VARIATION(julian) { return root_of(in, dice, false); }
VARIATION(juliascope) { return root_of(in, dice, true); }
VARIATION(gaussian_blur) {
  const real angle = roll_angle(dice);
  return polar_point(roll_bell(dice), angle);
}
VARIATION(radial_blur) {
  const Complex amounts =
      polar_point(in.weight * roll_bell(dice), in.p[0] * CONSTANT(1.5707963));  // zoom, spin
  const Complex spin = turn(amounts.im);
  const Complex factor = times(reciprocal(in.weight), spin.re + (amounts.re - CONSTANT(1.0)), spin.im);
  return product(factor, complex_of(in.x, in.y));
}
VARIATION(pie) {
  const real slice = trunc(fused(roll(dice), in.p[0], CONSTANT(0.5)));
  const real angle = fused(CONSTANT(6.2831853), over(fused(roll(dice), in.p[2], slice), in.p[0]), in.p[1]);
  return polar_point(roll(dice), angle);
}
VARIATION(ngon) {
  const real sector = over(CONSTANT(6.2831853), in.p[0]);
  const real past_side = fused(-sector, floor(over(phi(in), sector)), phi(in));
  const real from_side = past_side > CONSTANT(0.5) * sector ? past_side - sector : past_side;
  const real size = fused(in.p[3], reciprocal(cos_of(from_side) + tiny()) - CONSTANT(1.0), in.p[2]);
  return times(over(size, raised(in.r2, CONSTANT(0.5) * in.p[1]) + tiny()), in.x, in.y);
}
VARIATION(curl) {
  const Complex z = complex_of(in.x, in.y);
  const Complex inner = complex_of(fused(in.p[1], in.x, in.p[0]), in.p[1] * in.y);
  return product(z, inverse(product_plus(inner, z, complex_of(CONSTANT(1.0), CONSTANT(0.0)))));
}
VARIATION(rectangles) { return complex_of(mirrored_in_cell(in.x, in.p[0]), mirrored_in_cell(in.y, in.p[1])); }
VARIATION(arch) {
  const real angle = roll(dice) * in.weight * pi();
  return times(sin_of(angle), CONSTANT(1.0), tan_of(angle));
}
VARIATION(tangent) { return times(reciprocal(cos_of(in.y)), sin_of(in.x), sin_of(in.y)); }
VARIATION(square) {
  const real x = roll_signed(dice);
  return times(CONSTANT(0.5), x, roll_signed(dice));
}
VARIATION(rays) {
  return times(over(in.weight * tan_of(roll(dice) * in.weight * pi()), in.r2 + tiny()), cos_of(in.x),
               sin_of(in.y));
}
VARIATION(blade) {
  const Complex spin = turn(roll(dice) * in.weight * radius(in));
  return times(in.x, spin.re + spin.im, spin.re - spin.im);
}
VARIATION(secant) { return complex_of(in.x, reciprocal(in.weight * cos_of(in.weight * radius(in)))); }
VARIATION(secant2) {
  const real secant = reciprocal(cos_of(in.weight * radius(in)));
  return complex_of(in.x, secant < CONSTANT(0.0) ? secant + CONSTANT(1.0) : secant - CONSTANT(1.0));
}
VARIATION(twintrian) {
  const Complex spin = turn(roll(dice) * in.weight * radius(in));
  const real level = fused(logarithm(spin.im * spin.im), CONSTANT(0.43429448), spin.re);
  return times(in.x, level, fused(-pi(), spin.im, level));
}
VARIATION(cross) {
  const real difference = (in.x - in.y) * (in.x + in.y);
  return times(reciprocal_root(fused(difference, difference, tiny())), in.x, in.y);
}

#undef VARIATION

#define NUMBER(name, parameters) kVariation_##name,
enum { VARIATIONS(NUMBER) };
#undef NUMBER

INLINE Complex varied(uint variation, Input in, bits* dice) {
  switch (variation) {
#define CASE(name, parameters)                                                  \
  case kVariation_##name:                                                       \
    if (USED_VARIATIONS >> kVariation_##name & 1) return vary_##name(in, dice); \
    break;
    VARIATIONS(CASE)
#undef CASE
  }
  return complex_of(in.x, in.y);
}
