// What formulas.h asks for, in OpenCL C. The host defines IS_DOUBLE, and LANES for vectors.
#pragma OPENCL FP_CONTRACT OFF

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCALAR double
#define SCALAR_BITS ulong
#define CONSTANT(x) ((real)(x))
#define BY_PRECISION(single, twice) CONSTANT(twice)
#else
#define SCALAR float
#define SCALAR_BITS uint
#define CONSTANT(x) ((real)(x##f))
#define BY_PRECISION(single, twice) CONSTANT(single)
#endif

#ifdef LANES
#define VECTOR_OF(name) JOIN(name, LANES)
#else
#define VECTOR_OF(name) name
#endif

#define INLINE static inline __attribute__((always_inline))

typedef SCALAR scalar;
typedef VECTOR_OF(SCALAR) real;
typedef VECTOR_OF(SCALAR_BITS) bits;

INLINE real fused(real a, real b, real c) { return fma(a, b, c); }
INLINE bits to_bits(real x) { return JOIN(as_, VECTOR_OF(SCALAR_BITS))(x); }
INLINE real from_bits(bits x) { return JOIN(as_, VECTOR_OF(SCALAR))(x); }
