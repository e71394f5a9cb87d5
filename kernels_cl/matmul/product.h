// What every matmul kernel shares. T is the type of the sums. The host also defines:
//   HALF_INPUTS, HALF_OUTPUT  1 where those are stored as f16
//   A_ALONG_K, B_ALONG_K      see layout.h
//   A_ALIGNED, B_ALIGNED      1 if every row is 16-byte aligned; likewise C_ALIGNED
#pragma once

#include "common/dialect.h"
#include "matmul/layout.h"

#define INPUT_BYTES (HALF_INPUTS ? 2 : T_BYTES)

#if HALF_INPUTS
typedef ushort Input;
#define read_input load_half
#else
typedef T Input;
#define read_input(from) (*(from))
#endif

#if HALF_OUTPUT
typedef ushort Output;
#define read_output load_half
#define write_output store_half
#else
typedef T Output;
#define read_output(from) (*(from))
#define write_output(to, value) (*(to) = (value))
#endif

#define PRODUCT_PARAMETERS                                                                                   \
  GLOBAL Output *c, GLOBAL const Input *a, GLOBAL const Input *b, const struct Layout layout, const T alpha, \
      const T beta

// With beta = 0 the old C is not read, so it may hold anything.
INLINE void update(GLOBAL Output* c, T sum, T alpha, T beta) {
  write_output(c, beta == 0 ? alpha * sum : alpha * sum + beta * read_output(c));
}
