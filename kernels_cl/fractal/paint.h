// Colours an escape-time picture from a grid of counts. It follows elementary.h, on f32 scalars.
#include "light.h"

enum {
  kDirectCounts =
      65536,  // these have an entry each in a table by count; then one entry serves a run of counts
  kShadesPerOctave = 256,  // in a table by continuous count
};

typedef struct {
  uint width;    // in pixels
  uint samples;  // across a pixel, and down it
  uint apron;    // 1 if the grid has a sample more on every side, for distance shading
  uint iterations;
  uint entries;  // in the palette's table. The interior's colour follows them.
  uint is_smooth;
  uint depth;
  uint offset;  // taken from each count, with `offset_excess`
  float offset_excess;
} Painting;

INLINE uint entry_of(Painting painting, GLOBAL const uint* run_starts, uint count) {
  if (count >= painting.iterations) return painting.entries;
  if (count < painting.offset) return 0;
  count -= painting.offset;
  if (count < kDirectCounts) return count;
  uint low = kDirectCounts - 1;
  for (uint high = painting.entries; high - low > 1;) {
    const uint middle = (low + high) / 2;
    if (run_starts[middle] <= count) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

// One sample for each pixel, in 8 bits: a table look-up.
INLINE void look_up_pixel(GLOBAL uchar* picture, ulong pixel, GLOBAL const uint* counts, Painting painting,
                          GLOBAL const uint* run_starts, GLOBAL const uint* colours) {
  const uint colour = colours[entry_of(painting, run_starts, counts[pixel])];
  picture[3 * pixel] = (uchar)colour;
  picture[3 * pixel + 1] = (uchar)(colour >> 8);
  picture[3 * pixel + 2] = (uchar)(colour >> 16);
}

INLINE float signed_difference(uint a, uint b) { return a > b ? (float)(a - b) : -(float)(b - a); }

// The larger of the two one-sided slopes, since across a filament the counts have a ridge.
INLINE float slope_at(GLOBAL const uint* counts, GLOBAL const float* excesses, ulong at, ulong stride) {
  const float before =
      signed_difference(counts[at - stride], counts[at]) + (excesses[at - stride] - excesses[at]);
  const float after =
      signed_difference(counts[at + stride], counts[at]) + (excesses[at + stride] - excesses[at]);
  return at_least(magnitude(before), magnitude(after));
}

// The distance to the set is about 1 / slope, whatever the formula. This darkens what is within a pixel of
// it.
INLINE float distance_shade(GLOBAL const uint* counts, GLOBAL const float* excesses, ulong at, uint pitch,
                            uint samples) {
  const float slope_squared =
      squared_norm(complex_of(slope_at(counts, excesses, at, 1), slope_at(counts, excesses, at, pitch)));
  const float clearance = reciprocal_root(fused(slope_squared, 0.5f * (float)(samples * samples), 1.0f));
  return fused(0.92f, clearance, 0.08f);  // short of black, since deep down whole regions are that near
}

INLINE Light smooth_light(Painting painting, GLOBAL const Light* lights, uint count, float excess) {
  const float steps =
      at_least(signed_difference(count, painting.offset) + (excess - painting.offset_excess), 0);
  const float octaves = logarithm(fused(steps, 0.14285714f, 1.0f)) * 1.442695f;
  const float place = clamped(octaves * (float)kShadesPerOctave, 0, (float)(painting.entries - 2));
  const uint entry = (uint)place;
  const float share = place - (float)entry;
  return add_light(add_light(lights[entry], lights[entry], -share), lights[entry + 1], share);
}

INLINE void paint_pixel(GLOBAL uchar* picture, uint column, uint row, GLOBAL const uint* counts,
                        GLOBAL const float* excesses, Painting painting, GLOBAL const uint* run_starts,
                        GLOBAL const Light* lights) {
  const uint samples = painting.samples;
  const uint pitch = painting.width * samples + 2 * painting.apron;
  const ulong corner = ((ulong)row * samples + painting.apron) * pitch + column * samples + painting.apron;
  Light sum = light_of(0, 0, 0);
  for (uint down = 0; down < samples; ++down) {
    for (uint across = 0; across < samples; ++across) {
      const ulong at = corner + (ulong)down * pitch + across;
      if (painting.is_smooth && counts[at] < painting.iterations) {
        const float shade = painting.apron ? distance_shade(counts, excesses, at, pitch, samples) : 1;
        sum = add_light(sum, smooth_light(painting, lights, counts[at], excesses[at]), shade);
      } else {
        sum = add_light(sum, lights[entry_of(painting, run_starts, counts[at])], 1);
      }
    }
  }
  const float share = reciprocal((float)(samples * samples));
  const ulong first = 3 * ((ulong)row * painting.width + column);
  store_level(picture, first, to_srgb(sum.red * share), painting.depth);
  store_level(picture, first + 1, to_srgb(sum.green * share), painting.depth);
  store_level(picture, first + 2, to_srgb(sum.blue * share), painting.depth);
}
