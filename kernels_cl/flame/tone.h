// From a histogram to a picture, as in flam3: log density, a blur that is wider where hits are few, a filter
// down to pixels, and gamma. It follows histogram.h, on scalars.
#include "../fractal/light.h"

enum {
  kExactLevels = 128,  // a level of blur for each count of hits up to this; then eight for each doubling
  kLevels = 255,
  kEmpty = kLevels,
};

typedef struct {
  float red;
  float green;
  float blue;
  float density;
} Glow;

typedef struct {
  uint columns;  // of bins
  uint rows;
  uint width;  // in pixels
  uint oversample;
  uint taps;    // of the filter, each way
  uint margin;  // bins before the first pixel's first tap
  uint reach;   // of the widest blur, in bins
  uint depth;
  float gain;  // density = gain * log(1 + hits * exposure)
  float exposure;
  float inverse_gamma;
  float gamma_threshold;
  float vibrancy;
  float highlight_power;
  float background[3];
} Tone;

INLINE Glow add_glow(Glow base, Glow glow, float share) {
  const Glow sum = {fused(glow.red, share, base.red), fused(glow.green, share, base.green),
                    fused(glow.blue, share, base.blue), fused(glow.density, share, base.density)};
  return sum;
}

INLINE Glow no_glow(void) {
  const Glow none = {0, 0, 0, 0};
  return none;
}

INLINE void collect_bin(GLOBAL Glow* totals, ulong bin, GLOBAL const ulong* bins,
                        GLOBAL const uint* carries) {
  const Glow own = {(float)total_of(bins, carries, bin, 0), (float)total_of(bins, carries, bin, 1),
                    (float)total_of(bins, carries, bin, 2), (float)total_of(bins, carries, bin, 3)};
  totals[bin] = own;
}

// The hits in a pixel's area around a bin.
INLINE float hits_around(GLOBAL const Glow* totals, int column, int row, Tone tone) {
  const int half_side = (int)tone.oversample / 2;
  float hits = 0;
  for (int y = row - half_side; y <= row + half_side; ++y) {
    for (int x = column - half_side; x <= column + half_side; ++x) {
      if ((uint)x < tone.columns && (uint)y < tone.rows)
        hits += totals[(ulong)y * tone.columns + (uint)x].density;
    }
  }
  const float share = (float)tone.oversample * reciprocal((float)(2 * half_side + 1));
  return tone.oversample % 2 == 0 ? hits * share * share : hits;
}

// log(1 + x), also where x is below f32's precision.
INLINE float log_of_one_plus(float x) { return x < 0x1p-8f ? fused(-0.5f * x, x, x) : logarithm(1 + x); }

INLINE void scale_bin(GLOBAL Glow* glows, GLOBAL uchar* levels, uint column, uint row,
                      GLOBAL const Glow* totals, Tone tone) {
  const ulong bin = (ulong)row * tone.columns + column;
  Glow glow = totals[bin];
  levels[bin] = kEmpty;
  if (glow.density == 0) return;
  const float density = tone.gain * log_of_one_plus(glow.density * tone.exposure);
  glow = add_glow(no_glow(), glow, density * reciprocal(255 * glow.density));
  glow.density = density;
  glows[bin] = glow;
  const float hits = hits_around(totals, (int)column, (int)row, tone);
  const float level = hits <= (float)kExactLevels
                          ? -floor(-hits) - 1
                          : fused(logarithm(hits), 11.54156f, (float)(kExactLevels - 56));
  levels[bin] = (uchar)at_most(level, (float)(kLevels - 1));
}

INLINE int lesser_of(int a, int b) { return a < b ? a : b; }
INLINE int greater_of(int a, int b) { return a > b ? a : b; }

// Blurs into one tile. Every bin within reach adds itself, clipped to the tile, in the same order whatever
// the tile's size. A CPU takes large tiles, and so touches only what a bin covers; a GPU's are single bins.
// `weights` has a square of side 2 * reach + 1 for each level, of which `radii` says how much is not 0.
INLINE void blur_tile(GLOBAL Glow* blurred, int left, int top, GLOBAL const Glow* glows,
                      GLOBAL const uchar* levels, Tone tone, GLOBAL const int* radii,
                      GLOBAL const float* weights) {
  Glow tile[TILE_ROWS][TILE_COLUMNS];
  for (int y = 0; y < TILE_ROWS; ++y) {
    for (int x = 0; x < TILE_COLUMNS; ++x) tile[y][x] = no_glow();
  }
  const int reach = (int)tone.reach;
  const int side = 2 * reach + 1;
  const int end_row = lesser_of(top + TILE_ROWS + reach, (int)tone.rows);
  const int end_column = lesser_of(left + TILE_COLUMNS + reach, (int)tone.columns);
  for (int row = greater_of(top - reach, 0); row < end_row; ++row) {
    for (int column = greater_of(left - reach, 0); column < end_column; ++column) {
      const ulong bin = (ulong)row * tone.columns + (uint)column;
      const int level = levels[bin];
      if (level == kEmpty) continue;
      const int radius = radii[level];
      const int first_x = greater_of(column - left - radius, 0);
      const int last_x = lesser_of(column - left + radius, TILE_COLUMNS - 1);
      const int first_y = greater_of(row - top - radius, 0);
      const int last_y = lesser_of(row - top + radius, TILE_ROWS - 1);
      if (first_x > last_x || first_y > last_y) continue;
      const Glow glow = glows[bin];
      const int origin = (level * side + reach + top - row) * side + reach + left - column;
      for (int y = first_y; y <= last_y; ++y) {
        for (int x = first_x; x <= last_x; ++x)
          tile[y][x] = add_glow(tile[y][x], glow, weights[origin + y * side + x]);
      }
    }
  }
  for (int y = 0; y < TILE_ROWS && top + y < (int)tone.rows; ++y) {
    for (int x = 0; x < TILE_COLUMNS && left + x < (int)tone.columns; ++x)
      blurred[(ulong)(top + y) * tone.columns + (uint)(left + x)] = tile[y][x];
  }
}

// Gamma, but nearer to a straight line below the threshold, where it would blow up lone hits.
INLINE float opacity_of(float density, Tone tone) {
  const float curved = raised(density, tone.inverse_gamma);
  if (density >= tone.gamma_threshold) return curved;
  const float share = density * reciprocal(tone.gamma_threshold);
  return share * fused(1 - share, raised(tone.gamma_threshold, tone.inverse_gamma), curved);
}

// Scales a colour. One that would clip keeps its hue and fades to white, by `highlight_power`; at -1 it
// clips.
INLINE Light highlighted(Glow glow, float scale, Tone tone) {
  const Light colour = light_of(glow.red, glow.green, glow.blue);
  const float largest = at_least(glow.red, at_least(glow.green, glow.blue));
  if (largest * scale <= 1) return add_light(light_of(0, 0, 0), colour, scale);
  const float fitting = reciprocal(largest);
  if (tone.highlight_power < 0)
    return add_light(light_of(0, 0, 0), colour,
                     fused(at_most(-tone.highlight_power, 1), scale - fitting, fitting));
  const float saturation = raised(fitting * reciprocal(scale), tone.highlight_power);
  return add_light(light_of(1 - saturation, 1 - saturation, 1 - saturation), colour, fitting * saturation);
}

INLINE float developed(float vivid, float own, float background, float opacity, Tone tone) {
  const float faded = tone.vibrancy == 1 || own <= 0
                          ? vivid
                          : fused(1 - tone.vibrancy, raised(own, tone.inverse_gamma), vivid);
  return fused(1 - at_most(opacity, 1), background, faded);
}

INLINE void develop_pixel(GLOBAL uchar* picture, uint column, uint row, GLOBAL const Glow* blurred, Tone tone,
                          GLOBAL const float* filter) {
  GLOBAL const Glow* corner = blurred + (ulong)(row * tone.oversample + tone.margin) * tone.columns +
                              column * tone.oversample + tone.margin;
  Glow glow = no_glow();
  for (uint y = 0; y < tone.taps; ++y) {
    for (uint x = 0; x < tone.taps; ++x)
      glow = add_glow(glow, corner[(ulong)y * tone.columns + x], filter[y] * filter[x]);
  }
  float opacity = 0;
  Light vivid = light_of(0, 0, 0);
  if (glow.density > 1e-30f) {
    opacity = opacity_of(glow.density, tone);
    vivid = highlighted(glow, tone.vibrancy * opacity * reciprocal(glow.density), tone);
  }
  const ulong first = 3 * ((ulong)row * tone.width + column);
  store_level(picture, first, developed(vivid.red, glow.red, tone.background[0], opacity, tone), tone.depth);
  store_level(picture, first + 1, developed(vivid.green, glow.green, tone.background[1], opacity, tone),
              tone.depth);
  store_level(picture, first + 2, developed(vivid.blue, glow.blue, tone.background[2], opacity, tone),
              tone.depth);
}
