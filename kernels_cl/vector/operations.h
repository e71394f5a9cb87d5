// The arithmetic of the vector routines, on scalars and vectors alike. The host sets OPERATION.
#pragma once

#include "common/types.h"

#define ADD 0
#define SAXPY 1
#define SUM 2
#define DOT 3
#define MIN 4
#define MAX 5

// A reduction gives one partial result for each chunk, whoever computes it.
#define CHUNK 16384

// Integers are added and multiplied unsigned, where wrapping round is defined, and totalled in 64 bits.
#if T_IS_FLOAT
#define ELEMENT T
#define TOTAL T
#elif OPERATION <= SAXPY
#define ELEMENT JOIN(u, T)
#define TOTAL ELEMENT
#elif OPERATION <= DOT
#define ELEMENT T
#define TOTAL ulong
#else
#define ELEMENT T
#define TOTAL longlong
#endif

// Macros, since OpenCL C has no templates and these serve every vector width.
#define MAP(alpha, x, y) (OPERATION == SAXPY ? (alpha) * (x) + (y) : (x) + (y))

#if OPERATION == MIN
#define COMBINE(a, b) (((a) < (b) || (a) != (a)) ? (a) : (b))
#elif OPERATION == MAX
#define COMBINE(a, b) (((a) > (b) || (a) != (a)) ? (a) : (b))
#else
#define COMBINE(a, b) ((a) + (b))
#endif

// What element i adds to a reduction. Past the end it is the identity.
#define TERM(x, y, i) (OPERATION == DOT ? (TOTAL)(x)[i] * (TOTAL)(y)[i] : (TOTAL)(x)[i])
#define IDENTITY(x) (OPERATION >= MIN ? (TOTAL)(x)[0] : (TOTAL)0)
#define PADDED_TERM(x, y, i, count) ((i) < (count) ? TERM(x, y, i) : IDENTITY(x))
