// Draws a solid by marching along rays, each step as long as the estimated distance to it. The surface is
// where that is under half a sample's width. It follows fractal/elementary.h, in f32.
#include "../fractal/light.h"
#include "distance.h"

enum { kMostSteps = 256, kMostShadowSteps = 96, kTints = 6 };

typedef struct {
  Solid solid;
  float eye[3];
  float corner[3];  // the ray through the picture's top left corner,
  float right[3];   // and what one sample's move adds to it
  float down[3];
  float sun[3];  // towards it
  float spread;  // half a sample's width, at distance 1
  float tints[kTints][3];
  uint width;
  uint samples;
  uint depth;
} Stage;

// `shape` and `power` are constants on a device.
#define SCENE_PARAMETERS int shape, int power, const Stage *stage
#define ESTIMATE(point) estimate_at(shape, power, stage->solid, point)

INLINE Vector vector_at(const float* parts) {
  return vector_of((real)parts[0], (real)parts[1], (real)parts[2]);
}

// The distances at which a ray enters and leaves the bounding sphere. If it misses, they are equal.
INLINE Complex span_in_bound(const Stage* stage, Vector from, Vector ray) {
  const real middle = -dot_product(from, ray);
  const Vector nearest = along(from, ray, middle);
  const real bound = (real)stage->solid.bound;
  const real half_chord =
      square_root(at_least(fused(bound, bound, -dot_product(nearest, nearest)), CONSTANT(0.0)));
  return complex_of(at_least(middle - half_chord, CONSTANT(0.0)), middle + half_chord);
}

// From the estimates at a tetrahedron's corners.
INLINE Vector normal_at(SCENE_PARAMETERS, Vector point, real size) {
  Vector sum = vector_of(CONSTANT(0.0), CONSTANT(0.0), CONSTANT(0.0));
  for (int index = 0; index < 4; ++index) {
    const float x = index & 1 ? 1.0f : -1.0f;
    const float y = index & 2 ? 1.0f : -1.0f;
    const Vector corner = vector_of((real)x, (real)y, (real)(x * y));
    sum = along(sum, corner, ESTIMATE(along(point, corner, size)).distance);
  }
  return unit(stretched(sum, reciprocal(size)));
}

// From 0 to 1. The closer a ray to the sun passes the solid, the deeper the penumbra.
INLINE real sunlight_at(SCENE_PARAMETERS, Vector point, real start, mask faces_sun) {
  const Vector sun = vector_at(stage->sun);
  const real end = span_in_bound(stage, point, sun).im;
  real length = start;
  real light = CONSTANT(1.0);
  mask goes_on = faces_sun;
  for (int step = 0; step < kMostShadowSteps && any_of(goes_on); ++step) {
    const real distance = ESTIMATE(along(point, sun, length)).distance;
    light = goes_on ? at_most(light, CONSTANT(24.0) * distance * reciprocal(length)) : light;
    length += at_least(distance, start);
    goes_on = goes_on && light > CONSTANT(0.01) && length < end;
  }
  return faces_sun ? at_least(light, CONSTANT(0.0)) : CONSTANT(0.0);
}

// Ambient occlusion, from 0 to 1: in the open, the distance to the solid grows as fast as one leaves it.
INLINE real openness_at(SCENE_PARAMETERS, Vector point, Vector normal, real size) {
  real sum = CONSTANT(0.0);
  real height = CONSTANT(6.0) * size;
  for (int probe = 0; probe < 5; ++probe) {
    const real distance = ESTIMATE(along(point, normal, height)).distance;
    sum += clamped(CONSTANT(1.8) * distance * reciprocal(height), CONSTANT(0.0), CONSTANT(1.0));
    height = at_most(CONSTANT(2.3) * height, CONSTANT(0.3));
  }
  return CONSTANT(0.04) * sum * sum;
}

// `place` runs from 0 to 1 through the tints.
INLINE Light tint_at(const Stage* stage, real place) {
  place = clamped(place, CONSTANT(0.0), CONSTANT(1.0)) * (float)(kTints - 1);
  Light tint = light_of(CONSTANT(0.0), CONSTANT(0.0), CONSTANT(0.0));
  for (int index = 0; index < kTints; ++index) {
    const Vector stop = vector_at(stage->tints[index]);
    tint = add_light(tint, light_of(stop.x, stop.y, stop.z),
                     at_least(CONSTANT(1.0) - magnitude(place - (float)index), CONSTANT(0.0)));
  }
  return tint;
}

INLINE Light surface_light(SCENE_PARAMETERS, Vector point, Vector ray, real size, real trap, mask is_hit) {
  const Vector normal = normal_at(shape, power, stage, point, size);
  const Vector sun = vector_at(stage->sun);
  const real facing = dot_product(normal, sun);
  const real sunlight = sunlight_at(shape, power, stage, along(point, normal, size + size),
                                    CONSTANT(4.0) * size, is_hit && facing > CONSTANT(0.0));
  const real ambient =
      openness_at(shape, power, stage, point, normal, size) * fused(normal.y, CONSTANT(0.12), CONSTANT(0.3));
  real gloss = at_least(dot_product(normal, unit(along(sun, ray, CONSTANT(-1.0)))), CONSTANT(0.0));
  for (int doubling = 0; doubling < 5; ++doubling) gloss *= gloss;
  gloss *= CONSTANT(0.25) * sunlight;

  const real nearest = square_root(trap);
  const Light tint = tint_at(
      stage, shape == kMandelbulb ? fused(nearest, CONSTANT(2.0), CONSTANT(-1.1)) : nearest * CONSTANT(1.2));
  const real direct = sunlight * facing;
  // Warm sun, cool sky.
  return light_of(fused(tint.red, fused(direct, CONSTANT(1.0), CONSTANT(0.8) * ambient), gloss),
                  fused(tint.green, fused(direct, CONSTANT(0.92), CONSTANT(0.95) * ambient), gloss),
                  fused(tint.blue, fused(direct, CONSTANT(0.8), CONSTANT(1.2) * ambient), gloss));
}

INLINE Light light_along(SCENE_PARAMETERS, Vector ray) {
  const Vector eye = vector_at(stage->eye);
  const Complex span = span_in_bound(stage, eye, ray);
  real length = span.re;
  real size = CONSTANT(1.0);
  real trap = CONSTANT(0.0);
  mask goes_on = length < span.im;
  for (int step = 0; step < kMostSteps && any_of(goes_on); ++step) {
    const Estimate estimate = ESTIMATE(along(eye, ray, length));
    size = goes_on ? at_least(length * stage->spread, CONSTANT(1e-6)) : size;
    trap = goes_on ? estimate.trap : trap;
    goes_on = goes_on && estimate.distance >= size;
    length = goes_on ? length + estimate.distance : length;
    goes_on = goes_on && length < span.im;
  }

  const real haze = fused(ray.y, CONSTANT(0.008), CONSTANT(0.011));
  const Light sky = light_of(CONSTANT(0.5) * haze, CONSTANT(0.7) * haze, CONSTANT(1.4) * haze);
  const mask is_hit = length < span.im;
  if (!any_of(is_hit)) return sky;
  const Light surface = surface_light(shape, power, stage, along(eye, ray, length), ray, size, trap, is_hit);
  return light_of(is_hit ? surface.red : sky.red, is_hit ? surface.green : sky.green,
                  is_hit ? surface.blue : sky.blue);
}

// In sRGB.
INLINE Light pixel_at(SCENE_PARAMETERS, real column, real row) {
  const float samples = (float)stage->samples;
  const real share = reciprocal((real)(samples * samples));
  Light sum = light_of(CONSTANT(0.0), CONSTANT(0.0), CONSTANT(0.0));
  for (uint sample = 0; sample < stage->samples * stage->samples; ++sample) {
    const uint samples_down = sample / stage->samples;
    const real across = fused(column, (real)samples, (real)((float)(sample % stage->samples) + 0.5f));
    const real down = fused(row, (real)samples, (real)((float)samples_down + 0.5f));
    const Vector ray =
        along(along(vector_at(stage->corner), vector_at(stage->right), across), vector_at(stage->down), down);
    const Light light = light_along(shape, power, stage, unit(ray));
    // Clipped first, or one bright sample would make an edge jagged again.
    sum = add_light(sum,
                    light_of(at_most(light.red, CONSTANT(1.0)), at_most(light.green, CONSTANT(1.0)),
                             at_most(light.blue, CONSTANT(1.0))),
                    share);
  }
  return light_of(to_srgb(sum.red), to_srgb(sum.green), to_srgb(sum.blue));
}

INLINE void store_pixel(GLOBAL uchar* picture, ulong pixel, float red, float green, float blue, uint depth) {
  store_level(picture, 3 * pixel, red, depth);
  store_level(picture, 3 * pixel + 1, green, depth);
  store_level(picture, 3 * pixel + 2, blue, depth);
}

#undef ESTIMATE
#undef SCENE_PARAMETERS
