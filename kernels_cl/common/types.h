// What every built-in kernel may rely on, in OpenCL C and in CUDA. The host defines:
//   T, T_BYTES, T_IS_FLOAT  the job's element type, if it has one
//   VECTOR_BYTES            a CPU's native vector; 16 elsewhere
//   DEVICE_IS_CPU           1 or 0
//   NVIDIA_SM               such as 90, through either API; 0 on other devices
//   ON_CUDA, NATIVE_CUDA    1 under NVRTC; and 1 if the file is a .cu rather than translated OpenCL C
// and the variant's parameters. Contraction is off: a fused multiply-add is one that is written out.
#pragma once

// In C++ on Windows a long has 32 bits, so code that is also CUDA or host code writes longlong.
#if NATIVE_CUDA
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;
typedef long long longlong;
typedef unsigned long long ulonglong;
#define INLINE __device__ __forceinline__
#else
#define longlong long  // not a typedef, so that it can be joined to a width
#define INLINE static inline __attribute__((always_inline))
#endif

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

#ifdef T

#if NATIVE_CUDA
static_assert(sizeof(T) == T_BYTES);
#endif

// Elements of T in VECTOR_BYTES, as a literal, so that it can be joined to a name.
#if VECTOR_BYTES / T_BYTES >= 16
#define LANES 16
#elif VECTOR_BYTES / T_BYTES == 8
#define LANES 8
#elif VECTOR_BYTES / T_BYTES == 4
#define LANES 4
#else
#define LANES 2
#endif

#if !NATIVE_CUDA
typedef JOIN(T, LANES) vector;
#define load_vector JOIN(vload, LANES)
#define store_vector JOIN(vstore, LANES)
#endif

#endif
