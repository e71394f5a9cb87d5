// polykern run: --global 16,64 --local 4,16 --arg random:f32:64x64:-1..1 --arg random:f32:64x64:-1..1 --arg out:c.npy:f32:64x64 --arg 64
// A tiled product with 16-byte loads.
#define TILE 16

__kernel __attribute__((reqd_work_group_size(TILE / 4, TILE, 1))) __attribute__((vec_type_hint(float4))) void
matmul(__global const float4* restrict a, __global const float4* restrict b, __global float4* restrict c,
       int n) {
  __local float left[TILE][TILE] __attribute__((aligned(16)));
  __local float4 right[TILE][TILE / 4];
  const int x = get_local_id(0), y = get_local_id(1), pitch = n / 4;
  float4 sum = (float4)(0.0f);
  for (int k0 = 0; k0 < n; k0 += TILE) {
    ((__local float4*)left[y])[x] = a[get_global_id(1) * pitch + k0 / 4 + x];
    right[y][x] = b[(k0 + y) * pitch + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll TILE
    for (int k = 0; k < TILE; k++) sum = fma((float4)(left[y][k]), right[k][x], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[get_global_id(1) * pitch + get_global_id(0)] = sum;
}
