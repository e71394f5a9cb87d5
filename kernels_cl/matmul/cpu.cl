// Each work-item is a CPU thread that computes one block of C; see blocks.h. The host defines METHOD,
// COPIES_A and PACKS_B as in the CpuBlocking, since address spaces depend on them and each program is then
// small.
#include "common/prefetch.h"
#include "matmul/cpu_blocking.h"
#include "matmul/product.h"

#define VECTORS (VECTOR_BYTES == 64 ? 4 : 2)
#define UNROLL_DEPTH _Pragma("nounroll")  // LLVM spills the sums if it is unrolled
#define splat(value) ((vector)(value))
#define fused fma
#define even_lanes(low, high) ((vector)((low).even, (high).even))
#define odd_lanes(low, high) ((vector)((low).odd, (high).odd))
#define smaller(a, b) min((uint)(a), (uint)(b))
#define address_of(pointer) ((ulong)(size_t)(pointer))

// PoCL's vload and vstore move a vector in halves.
#ifdef __clang__
#define load_lanes(from)                             \
  ({                                                 \
    vector loaded;                                   \
    __builtin_memcpy(&loaded, from, sizeof(vector)); \
    loaded;                                          \
  })
#define store_lanes(value, to)                     \
  ({                                               \
    const vector stored = (value);                 \
    __builtin_memcpy(to, &stored, sizeof(vector)); \
  })
#else
#define load_lanes(from) load_vector(0, from)
#define store_lanes(value, to) store_vector(value, 0, to)
#endif

#if LANES == 2
#define load_end(from) (*(from))
#define store_end(value, to) (*(to) = (value))
#define load_f16_end load_half
#else
#if LANES == 16
#define END_LANES 8
#elif LANES == 8
#define END_LANES 4
#else
#define END_LANES 2
#endif
#define load_end(from) JOIN(vload, END_LANES)(0, from)
#define store_end(value, to) JOIN(vstore, END_LANES)(value, 0, to)
#define load_f16_end(from) JOIN(vload_half, END_LANES)(0, (__global const half*)(from))
#endif

#define ends_of(load, from, count) ((vector)(load(from), load((from) + (count) - LANES / 2)))
#define load_ends(from, count) ends_of(load_end, from, count)
#define store_ends(value, to, count)                \
  do {                                              \
    const vector ends = (value);                    \
    store_end(ends.lo, to);                         \
    store_end(ends.hi, (to) + (count) - LANES / 2); \
  } while (0)

#if HALF_INPUTS
#define load_inputs(from) JOIN(vload_half, LANES)(0, (__global const half*)(from))
#define load_input_ends(from, count) ends_of(load_f16_end, from, count)
#else
#define load_inputs load_lanes
#define load_input_ends load_ends
#endif

// A pointer without an address space is generic on PoCL 5, hence the casts to __private.
#if COPIES_A
#define A_SPACE __private
#define a_source(copies, copy, operand) (__private const T*)(copy)
#else
#define A_SPACE __global
#define a_source(copies, copy, operand) (__global const T*)(operand)
#endif

#if PACKS_B
#define B_SPACE __private
#define b_source(copies, copy, operand) (__private const T*)(copy)
#else
#define B_SPACE __global
#define b_source(copies, copy, operand) (__global const T*)(operand)
#endif

#if HALF_OUTPUT
#define C_SPACE __private
#else
#define C_SPACE __global
#endif

#define prefetch_line(address) prefetch_to(2, address)

__constant T kLaneNumbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Zeros in all but the last `count` lanes.
INLINE vector last_lanes(vector value, uint count) {
  return load_lanes(kLaneNumbers) >= splat((T)(LANES - count)) ? value : splat(0);
}

#include "matmul/blocks.h"

#if HALF_OUTPUT
INLINE void round_sums(__global Output* c, const T* sums, uint count, T alpha, T beta) {
  uint i = 0;
  for (; i + LANES <= count; i += LANES) {
    vector result = alpha * load_lanes(sums + i);
    if (beta != 0) result += beta * load_inputs(c + i);
    JOIN(JOIN(vstore_half, LANES), _rte)(result, 0, (__global half*)(c + i));
  }
  for (; i < count; ++i) update(c + i, sums[i], alpha, beta);
}
#endif

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void matmul(PRODUCT_PARAMETERS,
                                                                    const struct CpuBlocking given) {
  struct CpuBlocking blocking = given;
  blocking.method = METHOD;
  blocking.copies_a = COPIES_A;
  blocking.packs_b = PACKS_B;
  T panel[PACKS_B ? DEPTH * PANEL_BYTES / T_BYTES : 1] __attribute__((aligned(64)));
  T band[COPIES_A ? BAND_ROWS * BAND_PITCH : 1] __attribute__((aligned(64)));
  const struct Block block = block_of(layout, blocking, group_index());
  c += block.c_offset;
#if HALF_OUTPUT
  T sums[MOST_SUMS] __attribute__((aligned(64)));
  multiply_block(sums, block.columns, a, b, layout, blocking, block, 1, 0, panel, band);
  for (uint row = 0; row < block.rows; ++row)
    round_sums(c + (ulong)row * layout.n, sums + row * block.columns, block.columns, alpha, beta);
#else
  multiply_block(c, layout.n, a, b, layout, blocking, block, alpha, beta, panel, band);
#endif
}
