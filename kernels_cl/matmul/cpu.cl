// Each work-item is a CPU thread that computes one block of C; see blocks.h.
#include "matmul/product.h"

#define VECTORS (VECTOR_BYTES == 64 ? 4 : 2)
#define PANEL (PANEL_BYTES / T_BYTES)
#define UNROLL_DEPTH _Pragma("nounroll")  // LLVM spills the sums if it is unrolled
#define load_lanes(from) load_vector(0, from)
#define store_lanes(value, to) store_vector(value, 0, to)
#define splat(value) ((vector)(value))
#define fused fma
#define smaller(a, b) min((uint)(a), (uint)(b))

#if HALF_INPUTS
#define load_inputs(from) JOIN(vload_half, LANES)(0, (__global const half*)(from))
#else
#define load_inputs load_lanes
#endif

#if A_ALONG_K && !HALF_INPUTS
#define A_SPACE __global
#define rows_of_a(in_place, corner, turned) corner
#else
#define A_SPACE __private
#define rows_of_a(in_place, corner, turned) (__private const T*)turned  // generic, on PoCL 5
#endif

// OpenCL's own prefetch does nothing on PoCL.
#if defined(__x86_64__) || defined(__aarch64__)
#define prefetch_line(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define prefetch_line(address)
#endif

#include "matmul/blocks.h"

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void matmul(PRODUCT_PARAMETERS, uint block_rows,
                                                                    uint block_columns) {
  T panel[DEPTH * PANEL] __attribute__((aligned(64)));
  const struct Part part = part_of(layout, group_index(), block_rows, block_columns);
  const uint rows = min(block_rows, layout.m - part.row);
  c += part.c_offset + (ulong)part.row * layout.n + part.column;
  a += part.a_offset + index_of(part.row, part.k_begin, layout.a_pitch, A_ALONG_K);
  b += part.b_offset + index_of(part.column, part.k_begin, layout.b_pitch, B_ALONG_K);
#if THIN
  multiply_thin(c, a, b, layout.a_pitch, rows, part.k_end - part.k_begin, alpha, beta, A_ALONG_K, panel);
#else
  T turned[TURNED_ROWS * (DEPTH + 16)];
  multiply_block(c, a, b, layout, rows, min(block_columns, layout.n - part.column), part.k_end - part.k_begin,
                 alpha, beta, A_ALONG_K, B_ALONG_K, panel, turned);
#endif
}
