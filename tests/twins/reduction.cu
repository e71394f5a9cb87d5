// polykern twin: --cuda-kernel block_sums<float>
// corpus/reduction.cl as a CUDA programmer would write it, with dynamic shared memory.
template <class Real>
__global__ void block_sums(const Real* __restrict__ values, Real* totals, unsigned count) {
  extern __shared__ Real partial[];
  Real total = 0;
  for (size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x; i < count;
       i += gridDim.x * size_t{blockDim.x})
    total += values[i];
  partial[threadIdx.x] = total;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = partial[0];
}
