// polykern run: --global 64,48 --arg random:f32:48x64x4 --arg out:toned.npy:f32:48x64x4 --arg 1.5
// A tone curve on each pixel alone, as most of a photo editor's kernels are.
__kernel void tone(__read_only image2d_t from, __write_only image2d_t to, float exposure) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 pixel = read_imagef(from, at);
  const float light = exposure * dot(pixel.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
  pixel.xyz *= exposure / (1 + light);
  write_imagef(to, at, pixel);
}
