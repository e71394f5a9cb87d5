// A work-item draws one pixel. Work-groups are narrow, so that a warp's rays are alike.
#include "fractal/arithmetic.h"
#include "fractal/elementary.h"
#include "solid/march.h"

__kernel void solid(__global uchar* picture, ulong offset, uint top, uint rows, Stage stage) {
  const uint column = get_global_id(0);
  const uint row = get_global_id(1);
  if (column >= stage.width || row >= rows) return;
  const Light light = pixel_at(SHAPE, POWER, &stage, (float)column, (float)(top + row));
  store_pixel(picture, offset + (ulong)row * stage.width + column, light.red, light.green, light.blue,
              stage.depth);
}
