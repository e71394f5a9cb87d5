// NVIDIA's instructions for feeding the tensor cores, as inline PTX, which its OpenCL compiler takes too.
#pragma once

#include "matmul/product.h"

#if NVIDIA_SM >= 80

// Copies to local memory without passing through registers. Only `valid` bytes are read; the rest become
// zeros.
INLINE void copy_async(uint to, GLOBAL const Input* from, const uint bytes, uint valid) {
  if (bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(valid) : "memory");
  } else if (bytes == 8) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(from), "r"(valid) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(valid) : "memory");
  }
}

#else

// Turing has no cp.async, so its 16 bytes of f16 go through registers, and have arrived on return.
INLINE void copy_async(uint to, GLOBAL const Input* from, const uint bytes, uint valid) {
  uint4 words;
  if (valid == bytes) {
    words = *(GLOBAL const uint4*)from;
  } else {
    uint pairs[4] = {0, 0, 0, 0};
    FOR_EACH (i, 8) pairs[i / 2] |= 2 * i < valid ? (uint)from[i] << i % 2 * 16 : 0;
    words.x = pairs[0];
    words.y = pairs[1];
    words.z = pairs[2];
    words.w = pairs[3];
  }
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(words.x), "r"(words.y), "r"(words.z),
               "r"(words.w)
               : "memory");
}

#endif

// The tensor cores ignore the low 13 bits of an f32. Adding half of their range first makes that round to
// nearest.
INLINE uint rounded_for_tf32(float value) {
  return (as_uint(value) & 0x7fffffffU) < 0x7f7ff000U ? as_uint(value) + 0x1000U : as_uint(value);
}

// A value rounded to tf32. The remainder has either sign, so the tensor cores' truncation of it has no bias.
// An infinity becomes a NaN, as does a value within a rounding of one.
INLINE uint high_part(float value) { return (as_uint(value) + 0x1000U) & 0xffffe000U; }

INLINE uint two_halves(float first, float second) {
  uint both;
#if NVIDIA_SM >= 80
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
#else
  asm("{ .reg .b16 low, high; cvt.rn.f16.f32 low, %1; cvt.rn.f16.f32 high, %2; mov.b32 %0, {low, high}; }"
      : "=r"(both)
      : "f"(first), "f"(second));
#endif
  return both;
}
