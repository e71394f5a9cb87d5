// What every kernel of this folder starts with.
#include "fractal/arithmetic.h"
#include "fractal/formulas.h"

#if ON_CUDA || defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
INLINE ulong add_to_word(__global ulong* word, ulong added) { return atom_add(word, added); }
#else
// Half by half. That is not one atomic step, but the sum and each field's overflows come out the same.
INLINE ulong add_to_word(__global ulong* word, ulong added) {
  __global uint* halves = (__global uint*)word;
  const uint low = atomic_add(halves, (uint)added);
  const uint carry = low + (uint)added < low;
  return upsample(atomic_add(halves + 1, (uint)(added >> 32) + carry), low);
}
#endif

INLINE void count_one(__global uint* counter) { atomic_inc(counter); }

#include "histogram.h"
