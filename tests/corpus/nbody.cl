// polykern run: --global 256 --local 64 --arg random:f32:256x4:0..1 --arg out:pull.npy:f32:256x4 --arg local:1024 --arg 0.05
// Gravity between all pairs, a tile at a time.
__kernel void nbody(__global const float4* bodies, __global float4* pull, __local float4* tile,
                    float softening) {
  const float3 here = bodies[get_global_id(0)].xyz;
  float4 total = 0;
  for (uint t = 0; t < get_num_groups(0); t++) {
    tile[get_local_id(0)] = bodies[t * get_local_size(0) + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < get_local_size(0); j++) {
      const float3 gap = tile[j].xyz - here;
      const float inverse = rsqrt(dot(gap, gap) + softening);
      total += tile[j].w * inverse * (float4)(gap * inverse * inverse, 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  pull[get_global_id(0)] = total;
}
