// polykern run: --global 32,32 --arg random:f32:16x16x16 --arg out:view.npy:f32:32x32 --arg 24 --atol 0.01
// Rays through a volume, by trilinear sampling. It does little else, which favours texture units most.
__kernel void project(__read_only image3d_t volume, __global float* view, int steps) {
  const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  const float2 pixel =
      (float2)(get_global_id(0), get_global_id(1)) / (float2)(get_global_size(0), get_global_size(1));
  const float4 stride = (float4)(0.2f * (0.5f - pixel), 1, 0) / steps;
  float sum = 0;
  for (int step = 0; step < steps; ++step)
    sum += read_imagef(volume, smooth, (float4)(pixel, 0, 0) + step * stride).x;
  view[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum / steps;
}
