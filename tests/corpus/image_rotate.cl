// polykern run: --global 64,48 --arg random:f32:48x64x4 --arg out:turned.npy:f32:48x64x4 --arg 0.5 --atol 0.01
// A rotation about the middle, by bilinear sampling with a border.
__kernel void turn(__read_only image2d_t from, __write_only image2d_t to, float angle) {
  const sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 middle = 0.5f * convert_float2(get_image_dim(from));
  const float2 arm = convert_float2(at) + 0.5f - middle;
  const float2 source = middle + cos(angle) * arm + sin(angle) * (float2)(-arm.y, arm.x);
  write_imagef(to, at, read_imagef(from, smooth, source));
}
