// The stages of tone.h. A launch covers the items from `first` up to `end`, in rows.
#include "device.h"
#include "tone.h"

#define ITEM_OR_RETURN(item)                   \
  const ulong item = first + get_global_id(0); \
  if (item >= end) return

__kernel void collect(ulong first, ulong end, __global Glow* totals, __global const ulong* bins,
                      __global const uint* carries) {
  ITEM_OR_RETURN(bin);
  collect_bin(totals, bin, bins, carries);
}

__kernel void scale(ulong first, ulong end, __global Glow* glows, __global uchar* levels,
                    __global const Glow* totals, Tone tone) {
  ITEM_OR_RETURN(bin);
  scale_bin(glows, levels, (uint)bin % tone.columns, (uint)bin / tone.columns, totals, tone);
}

__kernel void blur(ulong first, ulong end, __global Glow* blurred, __global const Glow* glows,
                   __global const uchar* levels, Tone tone, __global const int* radii,
                   __global const float* weights) {
  ITEM_OR_RETURN(tile);
  const uint across = (tone.columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
  blur_tile(blurred, (uint)tile % across * TILE_COLUMNS, (uint)tile / across * TILE_ROWS, glows, levels, tone,
            radii, weights);
}

__kernel void develop(ulong first, ulong end, __global uchar* picture, __global const Glow* blurred,
                      Tone tone, __global const float* filter) {
  ITEM_OR_RETURN(pixel);
  develop_pixel(picture, (uint)pixel % tone.width, (uint)pixel / tone.width, blurred, tone, filter);
}
