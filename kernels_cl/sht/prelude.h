// The kernels' common header. Every variant's stages have the same names and these parameters.
#pragma once

#include "common/dialect.h"
#include "sht/sphere.h"

// Aligned, a pair is one load on a GPU. A CPU may be using the caller's less aligned memory in place.
#if DEVICE_IS_CPU
#define PAIR_ALIGNMENT
#else
#define PAIR_ALIGNMENT __attribute__((aligned(2 * T_BYTES)))
#endif

#include "sht/indices.h"

#define fused fma

// OpenCL's own prefetch does nothing on PoCL.
#if defined(__x86_64__) || defined(__aarch64__)
#define prefetch_line(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define prefetch_line(address)
#endif

#define LEGENDRE_PARAMETERS                                                                 \
  GLOBAL Pair *to, GLOBAL const Pair *from, GLOBAL const T *table, GLOBAL const T *weights, \
      struct Sphere sphere, uint first_order, uint orders
#define FOURIER_PARAMETERS(To, From)                                                              \
  GLOBAL To *to, GLOBAL const From *from, GLOBAL const Pair *twiddles, GLOBAL const uint *places, \
      struct Sphere sphere, uint first_level
