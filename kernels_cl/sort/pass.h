// What the kernels of every variant share. The host defines IS_SIGNED, DESCENDING, and INDEXED if the
// permutation is wanted.
#pragma once

#include "common/dialect.h"

#if T_BYTES == 1
typedef uchar Bits;
#elif T_BYTES == 2
typedef ushort Bits;
#elif T_BYTES == 4
typedef uint Bits;
#else
typedef ulong Bits;
#endif
#if T_BYTES == 8
typedef ulong Word;
#else
typedef uint Word;
#endif
#define IS_FLOAT T_IS_FLOAT
#include "sort/keys.h"

// The first pass makes the indices, and does not read any.
#if INDEXED
#define PASS_ARRAYS \
  GLOBAL T *sorted, GLOBAL const T *keys, GLOBAL long *sorted_indices, GLOBAL const long *indices
#else
#define PASS_ARRAYS GLOBAL T *sorted, GLOBAL const T *keys
#endif

#define bits_of(array) ((GLOBAL Bits*)(array))
