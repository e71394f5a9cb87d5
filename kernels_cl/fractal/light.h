// Colours in linear light, and their levels in a picture. It follows elementary.h, in f32.

typedef struct {
  real red;
  real green;
  real blue;
} Light;

INLINE Light light_of(real red, real green, real blue) {
  const Light light = {red, green, blue};
  return light;
}

// base + light * share
INLINE Light add_light(Light base, Light light, real share) {
  return light_of(fused(light.red, share, base.red), fused(light.green, share, base.green),
                  fused(light.blue, share, base.blue));
}

INLINE real to_srgb(real linear) {
  const real curved = fused(raised(linear, CONSTANT(0.41666667)), CONSTANT(1.055), CONSTANT(-0.055));
  return linear > CONSTANT(0.0031308) ? curved : linear * CONSTANT(12.92);
}

// Rounds a level from 0 to 1 to `depth` bits, 8 or 16. NaN is black.
INLINE void store_level(GLOBAL uchar* picture, ulong index, float level, uint depth) {
  level = level > 0 ? (level < 1 ? level : 1) : 0;
  if (depth == 8) {
    picture[index] = (uchar)((uint)(level * 510.0f + 1.0f) / 2);
  } else {
    ((GLOBAL ushort*)picture)[index] = (ushort)((uint)(level * 131070.0f + 1.0f) / 2);
  }
}
