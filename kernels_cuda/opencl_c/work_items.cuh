// Work-item functions, barriers, and the memory behind __local parameters.
// The POLYKERN_ macros describe launches that a CUDA grid cannot express: see
// runtime/cuda/mapping/mapping.hpp.
#pragma once

#include "opencl_c/scalars.cuh"

namespace opencl_c {
namespace detail {

template <class T>
OPENCL_C_CONSTEXPR T along(uint dimension, T x, T y, T z, T beyond) {
  return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;
}

extern __shared__ __align__(128) uchar local_arguments[];

/// Stands for a __local pointer of any type, `offset` bytes into dynamic shared memory.
struct LocalArgument {
  uint offset;

  template <class T>
  OPENCL_C_INLINE operator T*() const {
    return reinterpret_cast<T*>(local_arguments + offset);
  }
};

}  // namespace detail

OPENCL_C_INLINE size_t get_local_id(uint d) {
  return detail::along(d, ::threadIdx.x, ::threadIdx.y, ::threadIdx.z, 0U);
}
OPENCL_C_INLINE size_t get_local_size(uint d) {
  return detail::along(d, ::blockDim.x, ::blockDim.y, ::blockDim.z, 1U);
}

#ifdef POLYKERN_GROUPS_Y
OPENCL_C_INLINE size_t get_num_groups(uint d) {
  constexpr uint kY = POLYKERN_GROUPS_Y, kZ = POLYKERN_GROUPS_Z;
  return detail::along(d, ::gridDim.x / (kY * kZ), kY, kZ, 1U);
}
OPENCL_C_INLINE size_t get_group_id(uint d) {
  const uint width = get_num_groups(0), height = get_num_groups(1), row = ::blockIdx.x / width;
  return detail::along(d, ::blockIdx.x % width, row % height, row / height, 0U);
}
#else
OPENCL_C_INLINE size_t get_num_groups(uint d) {
  return detail::along(d, ::gridDim.x, ::gridDim.y, ::gridDim.z, 1U);
}
OPENCL_C_INLINE size_t get_group_id(uint d) {
  return detail::along(d, ::blockIdx.x, ::blockIdx.y, ::blockIdx.z, 0U);
}
#endif

OPENCL_C_INLINE size_t get_global_offset(uint) { return 0; }  // no launch has one
OPENCL_C_INLINE size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
OPENCL_C_INLINE size_t get_global_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }

// Undeclared otherwise: a grid cannot tell a range of (n) from one of (n, 1).
#ifdef POLYKERN_WORK_DIM
OPENCL_C_INLINE uint get_work_dim() { return POLYKERN_WORK_DIM; }
#endif

using cl_mem_fence_flags = uint;

OPENCL_C_INLINE void barrier(cl_mem_fence_flags) { ::__syncthreads(); }
OPENCL_C_INLINE void mem_fence(cl_mem_fence_flags flags) {
  constexpr cl_mem_fence_flags kGlobal = 2;
  if ((flags & kGlobal) != 0)
    ::__threadfence();
  else
    ::__threadfence_block();
}
OPENCL_C_INLINE void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
OPENCL_C_INLINE void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

}  // namespace opencl_c
