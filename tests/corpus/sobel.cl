// polykern run: --global 32,32 --local 8,8 --arg random:u8:32x32x4:0..255 --arg out:edges.npy:u8:32x32x4
// Edges of a colour picture, with saturating conversions.
__kernel void sobel(__global const uchar4* picture, __global uchar4* edges) {
  __constant int kSmooth[3] = {1, 2, 1};
  const int2 size = (int2)(get_global_size(0), get_global_size(1));
  const int2 here = (int2)(get_global_id(0), get_global_id(1));
  float4 across = 0.0f, down = 0.0f;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      const int2 at = clamp(here + (int2)(x, y), (int2)(0), size - 1);
      const float4 pixel = convert_float4(picture[at.y * size.x + at.x]);
      across += pixel * (float)(x * kSmooth[y + 1]);
      down += pixel * (float)(y * kSmooth[x + 1]);
    }
  }
  edges[here.y * size.x + here.x] = convert_uchar4_sat_rte(0.5f * (fabs(across) + fabs(down)));
}
