// polykern run: --global 128 --local 32 --arg random:f32:512:-1..1 --arg out:smooth.npy:f32:256
// Copies by a whole group: a strided gather, and a plain copy back.
__kernel void decimate(__global const float2* signal, __global float2* smooth) {
  __local float2 in[32], out[32];
  const size_t first = get_group_id(0) * 32, i = get_local_id(0);
  prefetch(signal + 2 * first, 64);
  event_t event = async_work_group_strided_copy(in, signal + 2 * first, 32, 2, 0);
  wait_group_events(1, &event);
  out[i] = mix(in[i], in[(i + 1) % 32], 0.25f);
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_copy(smooth + first, out, 32, 0);
  wait_group_events(1, &event);
}
