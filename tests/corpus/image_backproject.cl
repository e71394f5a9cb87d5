// polykern run: --global 32,32 --arg random:f32:24x64 --arg out:slice.npy:f32:32x32 --atol 0.01
// A sum along lines through a sinogram, by bilinear sampling. It does little else, which favours texture units most.
__kernel void backproject(__read_only image2d_t sinogram, __global float* slice) {
  const sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  const float2 arm = (float2)(get_global_id(0), get_global_id(1)) - 0.5f * get_global_size(0);
  const int angles = get_image_height(sinogram);
  const float middle = 0.5f * get_image_width(sinogram);
  float sum = 0;
  for (int angle = 0; angle < angles; ++angle) {
    const float turn = angle * (1.0f / angles);
    sum += read_imagef(sinogram, smooth, (float2)(middle + mix(arm.x, arm.y, turn), angle + 0.75f)).x;
  }
  slice[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum / angles;
}
