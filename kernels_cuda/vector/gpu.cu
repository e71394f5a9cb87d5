// The CUDA version of kernels_cl/vector/gpu.cl: the same structure, with warp shuffles to reduce a block.
#include "vector/operations.h"

constexpr int kWidth = 16 / sizeof(ELEMENT);

struct alignas(16) Elements {
  ELEMENT lane[kWidth];
};

#if OPERATION <= SAXPY

extern "C" __global__ void __launch_bounds__(GROUP)
    map(ELEMENT* result, const ELEMENT* x, const ELEMENT* y, ELEMENT alpha, ulong count) {
  const ulong thread = static_cast<ulong>(blockIdx.x) * GROUP + threadIdx.x;
  if ((thread + 1) * kWidth > count) {
    for (ulong i = thread * kWidth; i < count; ++i) result[i] = MAP(alpha, x[i], y[i]);
    return;
  }
  const Elements left = reinterpret_cast<const Elements*>(x)[thread];
  Elements right = reinterpret_cast<const Elements*>(y)[thread];
#pragma unroll
  for (int i = 0; i < kWidth; ++i) right.lane[i] = MAP(alpha, left.lane[i], right.lane[i]);
  reinterpret_cast<Elements*>(result)[thread] = right;
}

#else

constexpr int kWarp = 32;
constexpr int kLoads = CHUNK / (GROUP * kWidth);
static_assert(kLoads * GROUP * kWidth == CHUNK && GROUP >= kWarp,
              "GROUP must be a power of two, at least a warp");

// The pairwise fold of term(First), ..., term(First + Count - 1).
template <int Count, int First = 0, class Term>
INLINE TOTAL fold(Term term) {
  if constexpr (Count == 1) {
    return term(First);
  } else {
    const TOTAL low = fold<Count / 2, First>(term);
    const TOTAL high = fold<Count / 2, First + Count / 2>(term);
    return COMBINE(low, high);
  }
}

extern "C" __global__ void __launch_bounds__(GROUP)
    reduce(TOTAL* partials, const T* __restrict__ x, const T* __restrict__ y, ulong count) {
  __shared__ TOTAL warps[GROUP / kWarp];
  const ulong first = static_cast<ulong>(blockIdx.x) * (CHUNK / kWidth) + threadIdx.x;
  const auto terms_at = [&](ulong index) {
    const Elements left = reinterpret_cast<const Elements*>(x)[index];
    const Elements right = OPERATION == DOT ? reinterpret_cast<const Elements*>(y)[index] : left;
    return fold<kWidth>([&](int i) { return TERM(left.lane, right.lane, i); });
  };
  TOTAL total;
  if ((blockIdx.x + 1ULL) * CHUNK <= count) {
    total = fold<kLoads>([&](int load) { return terms_at(first + load * GROUP); });
  } else {
    // Every load is still made, at a clamped index, so that all are in flight at once.
    const ulong vectors = count / kWidth;
    const TOTAL ragged = fold<kWidth>([&](int i) { return PADDED_TERM(x, y, vectors * kWidth + i, count); });
    const TOTAL padding = IDENTITY(x);
    total = vectors == 0 ? (first == 0 ? ragged : padding) : fold<kLoads>([&](int load) {
      const ulong index = first + load * GROUP;
      const TOTAL loaded = terms_at(index < vectors ? index : vectors - 1);
      return index < vectors ? loaded : index == vectors ? ragged : padding;
    });
  }
#pragma unroll
  for (int stride = kWarp / 2; stride > 0; stride /= 2) {
    const TOTAL other = __shfl_xor_sync(~0U, total, stride);
    total = COMBINE(total, other);
  }
  if (threadIdx.x % kWarp == 0) warps[threadIdx.x / kWarp] = total;
  __syncthreads();
  if (threadIdx.x == 0) partials[blockIdx.x] = fold<GROUP / kWarp>([&](int warp) { return warps[warp]; });
}

#endif
