// polykern run: --global 8,64 --arg out:counts.npy:i32:64x128 --arg 100
// Sixteen pixels an item, with masks. Contraction is off, so the counts are the same everywhere.
#pragma OPENCL FP_CONTRACT OFF

__kernel void mandelbrot(__global int* counts, int limit) {
  const float16 lanes =
      (float16)((float8)(0, 1, 2, 3, 4, 5, 6, 7), (float4)(8, 9, 10, 11), (float2)(12, 13), 14, 15);
  const float16 cr = (lanes + 16.0f * get_global_id(0)) * 0.0234375f - 2.0f;
  const float ci = get_global_id(1) * 0.03125f - 1.0f;
  float16 zr = 0, zi = 0;
  int16 count = 0, alive = -1;
  for (int i = 0; i < limit && any(alive); i++) {
    const float16 next = zr * zr - zi * zi + cr;
    zi = select(zi, 2.0f * zr * zi + ci, alive);
    zr = select(zr, next, alive);
    alive &= zr * zr + zi * zi <= 4.0f;
    count -= alive;
  }
  vstore16(count, get_global_id(1) * get_global_size(0) + get_global_id(0), counts);
}
