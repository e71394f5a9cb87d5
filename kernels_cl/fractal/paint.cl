// A work-item colours one pixel.
#include "arithmetic.h"
#include "elementary.h"
#include "paint.h"

__kernel void look_up(__global uchar* picture, ulong pixels, __global const uint* counts, Painting painting,
                      __global const uint* run_starts, __global const uint* colours) {
  if (get_global_id(0) < pixels)
    look_up_pixel(picture, get_global_id(0), counts, painting, run_starts, colours);
}

__kernel void paint(__global uchar* picture, ulong pixels, __global const uint* counts,
                    __global const float* excesses, Painting painting, __global const uint* run_starts,
                    __global const Light* lights) {
  const ulong pixel = get_global_id(0);
  if (pixel >= pixels) return;
  paint_pixel(picture, pixel % painting.width, pixel / painting.width, counts, excesses, painting, run_starts,
              lights);
}
