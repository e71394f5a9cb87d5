// polykern twin: --cuda-kernel gravity
// corpus/nbody.cl as a CUDA programmer would write it.
#include <math.h>

__global__ void gravity(const float4* bodies, float4* pull, float softening) {
  extern __shared__ float4 tile[];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 here = bodies[i];
  float4 total = make_float4(0, 0, 0, 0);
  for (unsigned t = 0; t < gridDim.x; t++) {
    tile[threadIdx.x] = bodies[t * blockDim.x + threadIdx.x];
    __syncthreads();
    for (unsigned j = 0; j < blockDim.x; j++) {
      const float x = tile[j].x - here.x, y = tile[j].y - here.y, z = tile[j].z - here.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + softening);
      const float potential = tile[j].w * inverse;
      total.x += potential * (x * inverse * inverse);
      total.y += potential * (y * inverse * inverse);
      total.z += potential * (z * inverse * inverse);
      total.w += potential;
    }
    __syncthreads();
  }
  pull[i] = total;
}
