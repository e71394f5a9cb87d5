// Conversions of f16 as choices between values, which a CPU's compiler turns into vectors. The host includes
// this too, and defines what it lacks of OpenCL C.
#pragma once

INLINE float float_of_half(ushort bits) {
  const uint magnitude = bits & 0x7fffU;
  const uint finite =
      magnitude < 0x400 ? as_uint((float)(int)magnitude * 0x1p-24F) : (magnitude << 13) + (112U << 23);
  return as_float((bits & 0x8000U) << 16 | (magnitude >= 0x7c00 ? 0x7f800000U | magnitude << 13 : finite));
}

// To nearest, ties to even.
INLINE ushort half_of_float(float value) {
  const uint magnitude = as_uint(value) & 0x7fffffffU;
  // Adding 0.5 leaves a subnormal's rounded bits at the bottom of the sum's.
  const uint subnormal = as_uint(as_float(magnitude) + 0.5F) - as_uint(0.5F);
  const uint normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const uint rounded = magnitude < 113U << 23 ? subnormal : normal < 0x7c00 ? normal : 0x7c00;
  return (ushort)((as_uint(value) >> 16 & 0x8000U) | (magnitude > 0x7f800000U ? 0x7e00 : rounded));
}
