// What formulas.h requires, in OpenCL C: on vectors of LANES if ON_VECTORS is defined, else on scalars.
#include "common/types.h"

#define IS_DOUBLE (T_BYTES == 8)

#if IS_DOUBLE
#define T_BITS ulong
#define CONSTANT(x) ((real)(x))
#define BY_PRECISION(single, twice) CONSTANT(twice)
#else
#define T_BITS uint
#define CONSTANT(x) ((real)(x##f))
#define BY_PRECISION(single, twice) CONSTANT(single)
#endif

#ifdef ON_VECTORS
#define VECTOR_OF(name) JOIN(name, LANES)
#else
#define VECTOR_OF(name) name
#endif

typedef VECTOR_OF(T) real;
typedef VECTOR_OF(T_BITS) bits;

// What a comparison gives: in a vector, all ones in a lane for true.
#if IS_DOUBLE
typedef VECTOR_OF(long) mask;
#else
typedef VECTOR_OF(int) mask;
#endif

#ifdef ON_VECTORS
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpsabi"  // about passing wide vectors, but every call is inlined
#endif
#define any_of(lanes) any(lanes)
__constant T kLaneNumbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#else
#define any_of(lane) (lane)
#endif

#define GLOBAL __global

INLINE real fused(real a, real b, real c) { return fma(a, b, c); }
INLINE bits to_bits(real x) { return JOIN(as_, VECTOR_OF(T_BITS))(x); }
INLINE real from_bits(bits x) { return JOIN(as_, VECTOR_OF(T))(x); }
