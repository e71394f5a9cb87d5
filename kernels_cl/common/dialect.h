// Macros for what OpenCL C and CUDA spell differently, so that one kernel body compiles natively as either.
#pragma once

#include "common/types.h"

// A loop that is fully unrolled, so that the arrays it indexes stay in registers.
#define FOR_EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); ++i)

#if NATIVE_CUDA

#define GLOBAL
#define LOCAL
#define GROUP_SHARED __shared__
#define KERNEL(items, groups_per_unit) extern "C" __global__ void __launch_bounds__(items, groups_per_unit)
// Past 48 KiB CUDA takes only dynamic shared memory, and NVIDIA's OpenCL only static. The host passes the
// size.
#define LOCAL_ARRAY(type, name, count) extern __shared__ __align__(128) type name[]
#define item_index() threadIdx.x
#define group_index() blockIdx.x
#define group_barrier() __syncthreads()

INLINE uint local_address(const void* pointer) { return (uint)__cvta_generic_to_shared(pointer); }

INLINE float load_half(const ushort* from) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(*from));
  return value;
}

INLINE void store_half(ushort* to, float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(*to) : "f"(value)); }

// The i-th f16 in a private variable.
#define half_in(bits, i) load_half((const ushort*)&(bits) + (i))

#define as_uint __float_as_uint
#define as_float __uint_as_float

#else

#define GLOBAL __global
#define LOCAL __local
#define GROUP_SHARED __local
#define KERNEL(items, groups_per_unit) __kernel __attribute__((reqd_work_group_size(items, 1, 1))) void
#define LOCAL_ARRAY(type, name, count) __local type name[count] __attribute__((aligned(128)))
#define item_index() ((uint)get_local_id(0))
#define group_index() ((uint)get_group_id(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define local_address(pointer) ((uint)(size_t)(pointer))
#define load_half(from) vload_half(0, (__global const half*)(from))
#define half_in(bits, i) vload_half(i, (const half*)&(bits))
#define store_half(to, value) vstore_half_rte(value, 0, (__global half*)(to))

#endif

#ifdef T

// A pack is one 16-byte vector load or store.
#define PACK (16 / T_BYTES)
#if T_BYTES == 4
typedef JOIN(T, 4) pack;
#else
typedef JOIN(T, 2) pack;
#endif

INLINE void unpack(T* to, const pack from) {
  to[0] = from.x;
  to[1] = from.y;
#if PACK == 4
  to[2] = from.z;
  to[3] = from.w;
#endif
}

INLINE pack packed(const T* from) {
  pack to;
  to.x = from[0];
  to.y = from[1];
#if PACK == 4
  to.z = from[2];
  to.w = from[3];
#endif
  return to;
}

#endif
