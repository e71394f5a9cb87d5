// A work-item draws a tile as one vector of rays, which is two rows high so that they are alike.
#define ON_VECTORS
#include "fractal/arithmetic.h"
#include "fractal/elementary.h"
#include "solid/march.h"

__kernel void solid(__global uchar* picture, ulong offset, uint top, uint rows, Stage stage) {
  const uint left = get_global_id(0) * (LANES / 2);
  const uint first_row = get_global_id(1) * 2;
  if (left >= stage.width || first_row >= rows) return;
  const real lanes = load_vector(0, kLaneNumbers);
  const real across = floor(0.5f * lanes);
  const Light light = pixel_at(SHAPE, POWER, &stage, (float)left + across,
                               (float)(top + first_row) + (lanes - 2.0f * across));

  float red[LANES], green[LANES], blue[LANES];
  store_vector(light.red, 0, red);
  store_vector(light.green, 0, green);
  store_vector(light.blue, 0, blue);
  for (uint lane = 0; lane < LANES; ++lane) {
    const uint column = left + lane / 2;
    const uint row = first_row + lane % 2;
    if (column < stage.width && row < rows)
      store_pixel(picture, offset + (ulong)row * stage.width + column, red[lane], green[lane], blue[lane],
                  stage.depth);
  }
}
