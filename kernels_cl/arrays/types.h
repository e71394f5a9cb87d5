// For each element type t: `stored_t` in memory, `value_t` in registers, and `widened_t` and `narrowed_t`
// between them. `scalar_t` reads a value from the words in which the host passes it.
#pragma once

#include "common/dialect.h"

#define DEFINE_TYPE(t, Stored, Value, from_words)                   \
  typedef Stored stored_##t;                                        \
  typedef Value value_##t;                                          \
  INLINE Value widened_##t(Stored stored) { return stored; }        \
  INLINE Stored narrowed_##t(Value value) { return (Stored)value; } \
  INLINE Value scalar_##t(ulong low, ulong high) { return from_words; }

DEFINE_TYPE(i8, char, int, (int)low)
DEFINE_TYPE(u8, uchar, int, (int)low)
DEFINE_TYPE(i16, short, int, (int)low)
DEFINE_TYPE(u16, ushort, int, (int)low)
DEFINE_TYPE(i32, int, int, (int)low)
DEFINE_TYPE(u32, uint, uint, (uint)low)
DEFINE_TYPE(i64, long, long, (long)low)
DEFINE_TYPE(u64, ulong, ulong, low)
DEFINE_TYPE(f32, float, float, as_float((uint)low))
DEFINE_TYPE(c64, float2, float2, as_float2(low))
#if USES_F64
DEFINE_TYPE(f64, double, double, as_double(low))
DEFINE_TYPE(c128, double2, double2, (double2)(as_double(low), as_double(high)))
#endif

// Any byte but 0 is true.
typedef uchar stored_bool;
typedef int value_bool;
INLINE int widened_bool(uchar stored) { return stored != 0; }
INLINE uchar narrowed_bool(int value) { return (uchar)value; }
#define scalar_bool scalar_i32

typedef ushort stored_f16;
typedef float value_f16;
#define DEFINE_ROUNDING(name, Real)            \
  INLINE ushort name(Real value) {             \
    ushort stored;                             \
    vstore_half_rte(value, 0, (half*)&stored); \
    return stored;                             \
  }
#if DEVICE_IS_CPU
#include "arrays/halves.h"
#define widened_f16 float_of_half
#define narrowed_f16 half_of_float
#else
INLINE float widened_f16(ushort stored) { return half_in(stored, 0); }
DEFINE_ROUNDING(narrowed_f16, float)
#endif
#if USES_F64
DEFINE_ROUNDING(f16_of_double, double)
#endif
#define scalar_f16 scalar_f32

// What the bodies in host/arrays/operations.inc use.
#define RE(z) (z).x
#define IM(z) (z).y
#define COMPLEX_OF(x, y) (Out)((x), (y))
#define BITS (8 * sizeof(T))

// How many of `count` ascending keys go before the value, or with `passes_equals` not after it. NaNs are
// last.
#define COMES_BEFORE(a, b) ((a) < (b) || ((b) != (b) && (a) == (a)))
#define DEFINE_SEARCH(t)                                                                                     \
  INLINE long search_##t(__global const stored_##t* keys, value_##t value, long count, bool passes_equals) { \
    long first = 0;                                                                                          \
    while (count > 0) {                                                                                      \
      const value_##t key = widened_##t(keys[first + count / 2]);                                            \
      const bool goes_right = passes_equals ? !COMES_BEFORE(value, key) : COMES_BEFORE(key, value);          \
      first += goes_right ? count / 2 + 1 : 0;                                                               \
      count = goes_right ? (count - 1) / 2 : count / 2;                                                      \
    }                                                                                                        \
    return first;                                                                                            \
  }
