// Functions of vectors of floats for a CPU. PoCL's sine and cosine reduce every argument as if it could be
// huge, which takes longer than all the rest of a typical expression.
#pragma once

// Adding this rounds to a whole number, which the sum's low bits then hold.
#define ROUNDER 0x1.8p23F
// Up to here, three parts of pi are enough.
#define LARGEST_REDUCED 0x1p15F

// sin(x + halves * pi / 2), for `halves` of 0 or 1. With x = r + (k - halves / 2) pi, that is sin r or its
// negative.
INLINE float16 shifted_sine(float16 x, const float halves) {
  const float16 rounded = fma(x, (float16)M_1_PI_F, (float16)(halves / 2)) + ROUNDER;
  const float16 turns = (ROUNDER - rounded) + halves / 2;
  float16 r = fma(turns, (float16)0x1.921fb6p1F, x);
  r = fma(turns, (float16)-0x1.777a5cp-24F, r);
  r = fma(turns, (float16)-0x1.ee59dap-49F, r);
  // Taylor's series, which is within a rounding up to pi / 2.
  const float16 square = r * r;
  float16 series = fma(square, (float16)(1 / 6227020800.0F), (float16)(-1 / 39916800.0F));
  series = fma(square, series, (float16)(1 / 362880.0F));
  series = fma(square, series, (float16)(-1 / 5040.0F));
  series = fma(square, series, (float16)(1 / 120.0F));
  series = fma(square, series, (float16)(-1 / 6.0F));
  const float16 sine = fma(r * square, series, r);
  return as_float16(as_uint16(halves == 0 ? select(sine, x, x == 0) : sine) ^ as_uint16(rounded) << 31);
}

// The library's function replaces single lanes, so that a result does not depend on its neighbours.
#define DEFINE_SHIFTED_SINE(name, halves)                                                   \
  INLINE float16 vector_##name##_f32(float16 x) {                                           \
    const float16 result = shifted_sine(x, halves);                                         \
    if (all(fabs(x) <= LARGEST_REDUCED)) return result;                                     \
    float operands[16], results[16];                                                        \
    vstore16(x, 0, operands);                                                               \
    vstore16(result, 0, results);                                                           \
    _Pragma("unroll 1") for (uint lane = 0; lane < 16; ++lane) {                            \
      if (!(fabs(operands[lane]) <= LARGEST_REDUCED)) results[lane] = name(operands[lane]); \
    }                                                                                       \
    return vload16(0, results);                                                             \
  }
DEFINE_SHIFTED_SINE(sin, 0)
DEFINE_SHIFTED_SINE(cos, 1)

// As in host/arrays/operations.inc.
INLINE float16 vector_pow_f32(float16 a, float16 b) {
  return all(b == 2) ? a * a : select(pow(a, b), a * a, b == 2);
}
