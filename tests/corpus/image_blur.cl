// polykern run: --global 64,48 --arg random:u8:48x64x4:0..255 --arg out:blurred.npy:u8:48x64x4
// A 5 x 5 binomial blur, which leaves the edges to the sampler.
__constant sampler_t kEdge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant float kWeights[] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};

__kernel void blur(__read_only image2d_t from, __write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = -2; y <= 2; ++y) {
    for (int x = -2; x <= 2; ++x)
      sum += kWeights[y + 2] * kWeights[x + 2] * read_imagef(from, kEdge, at + (int2)(x, y));
  }
  write_imagef(to, at, sum);
}
