// The product on NVIDIA's tensor cores through mma.sync: f64, tf32, tf32x3 and f16, from compute
// capability 8.0, and f16 on 7.5.
//
// A warp computes WARP_M x WARP_N of a work-group's tile, in 16 x 8 fragments. Slices of A and B arrive by
// cp.async in a ring of STAGES local buffers, laid out as they are in memory and padded so that fragment
// loads have no bank conflicts.
//
// With SPLIT_TF32 each f32 is the sum of two tf32 numbers, and each product takes three. The tensor cores add
// with truncation, which over a long k would cost more than the split gains, so each slice is summed from
// zero there and then added in ordinary arithmetic.
#include "matmul/window.h"

#define ITEMS (32 * (TILE_M / WARP_M) * (TILE_N / WARP_N))
#define TILE_K (SLICE_BYTES / INPUT_BYTES)
#define STEP_K (HALF_INPUTS ? 16 : 8)
#define STEPS (TILE_K / STEP_K)

#define LINE_LENGTH(extent, along_k) ((along_k) ? TILE_K : (extent))
#define LINE_PITCH(extent, along_k) \
  (LINE_LENGTH(extent, along_k) + (T_BYTES == 8 || ((along_k) && !HALF_INPUTS) ? 4 : 8))
#define SLICE(extent, along_k) (((along_k) ? (extent) : TILE_K) * LINE_PITCH(extent, along_k))
#define A_SLICE SLICE(TILE_M, A_ALONG_K)
#define STAGE (A_SLICE + SLICE(TILE_N, B_ALONG_K))

#if TILE_M % WARP_M || TILE_N % WARP_N || WARP_M % 16 || WARP_N % 8 || STAGES < 2 || STEPS % 2
#error "these tile sizes do not fit together"
#endif

#if T_BYTES == 8
typedef double Register;
#else
typedef uint Register;
#endif

INLINE void multiply_add(T sums[4], const Register a[4], const Register b[2]) {
#if T_BYTES == 8 && NVIDIA_SM >= 90
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif T_BYTES == 8
  FOR_EACH (i, 4) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
        : "d"(a[i]), "d"(b[i / 2]));
  }
#elif NVIDIA_SM < 80
  FOR_EACH (i, 2) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
  }
#else
#if HALF_INPUTS
#define INSTRUCTION "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#else
#define INSTRUCTION "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#endif
  asm(INSTRUCTION " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#endif
}

INLINE void copy_slice(LOCAL Input* slice, struct Window* window, const uint extent, const bool along_k,
                       const bool aligned) {
  const uint run = aligned ? 16 / INPUT_BYTES : 1;
  const uint runs_in_line = LINE_LENGTH(extent, along_k) / run;
  const bool inside = covers(window, extent, TILE_K, along_k) && ITEMS % runs_in_line == 0;
  if (run * INPUT_BYTES < 4) {
    // cp.async cannot move a single f16.
#pragma unroll 8
    for (uint i = item_index(); i < extent * TILE_K; i += ITEMS) {
      const int line = i / runs_in_line;
      const int start = i % runs_in_line;
      slice[line * LINE_PITCH(extent, along_k) + start] =
          line < window->lines && start < window->length ? window->corner[line * window->pitch + start] : 0;
    }
  } else if (inside) {
    const uint line = item_index() / runs_in_line;
    const uint start = item_index() % runs_in_line * run;
    const uint to = local_address(slice + line * LINE_PITCH(extent, along_k) + start);
    GLOBAL const Input* from = window->corner + line * window->pitch + start;
    FOR_EACH (i, extent * TILE_K / run / ITEMS) {
      const uint lines = i * (ITEMS / runs_in_line);
      copy_async(to + lines * LINE_PITCH(extent, along_k) * INPUT_BYTES, from + lines * window->pitch,
                 run * INPUT_BYTES, run * INPUT_BYTES);
    }
  } else {
#pragma unroll 1
    for (uint i = item_index(); i < extent * TILE_K / run; i += ITEMS) {
      const uint start = i % runs_in_line * run;
      copy_run(local_address(slice + i / runs_in_line * LINE_PITCH(extent, along_k) + start), window,
               i / runs_in_line, start, run);
    }
  }
  advance(window, TILE_K, along_k);
}

// A lane's part of an operand's 8 x STEP_K piece: one register for each half of k.
INLINE void read_piece(Register* first, Register* second, LOCAL const Input* slice, uint outer, uint k,
                       const uint extent, const bool along_k) {
  const uint lane = item_index() % 32;
  const uint pitch = LINE_PITCH(extent, along_k);
#if HALF_INPUTS
  const uint from = local_address(slice + (along_k ? (outer + lane % 8) * pitch + k + lane / 8 % 2 * 8
                                                   : (k + lane % 16) * pitch + outer));
  if (along_k) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
                 : "=r"(*first), "=r"(*second)
                 : "r"(from)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                 : "=r"(*first), "=r"(*second)
                 : "r"(from)
                 : "memory");
  }
#else
  LOCAL const Register* from =
      (LOCAL const Register*)slice +
      (along_k ? (outer + lane / 4) * pitch + k + lane % 4 : (k + lane % 4) * pitch + outer + lane / 4);
  *first = from[0];
  *second = from[along_k ? 4 : 4 * pitch];
#endif
}

// What a warp multiplies in one step of k.
struct Fragments {
  Register a[WARP_M / 16][4];
  Register b[WARP_N / 8][2];
};

INLINE void read_fragments(struct Fragments* to, LOCAL const Input* stage, uint row, uint column, uint step) {
  FOR_EACH (j, WARP_N / 8)
    read_piece(&to->b[j][0], &to->b[j][1], stage + A_SLICE, column + 8 * j, step * STEP_K, TILE_N, B_ALONG_K);
  FOR_EACH (i, WARP_M / 16)
    FOR_EACH (piece, 2) {
      read_piece(&to->a[i][piece], &to->a[i][piece + 2], stage, row + 16 * i + 8 * piece, step * STEP_K,
                 TILE_M, A_ALONG_K);
    }
}

// Converts stored values to the tensor cores' input format.
INLINE void convert(Register* high, Register* low, const Register* stored, const uint count) {
  FOR_EACH (i, count) {
#if HALF_INPUTS || T_BYTES == 8
    high[i] = stored[i];
#elif SPLIT_TF32
    high[i] = high_part(as_float(stored[i]));
    low[i] = as_uint(as_float(stored[i]) - as_float(high[i]));
#else
    high[i] = rounded_for_tf32(as_float(stored[i]));
#endif
  }
}

INLINE void multiply_step(T sums[WARP_M / 16][WARP_N / 8][4], const struct Fragments* stored) {
  struct Fragments high;
  struct Fragments low;
  FOR_EACH (j, WARP_N / 8) convert(high.b[j], low.b[j], stored->b[j], 2);
  FOR_EACH (i, WARP_M / 16) {
    convert(high.a[i], low.a[i], stored->a[i], 4);
#if SPLIT_TF32
    FOR_EACH (j, WARP_N / 8) multiply_add(sums[i][j], low.a[i], high.b[j]);
    FOR_EACH (j, WARP_N / 8) multiply_add(sums[i][j], high.a[i], low.b[j]);
#endif
    FOR_EACH (j, WARP_N / 8) multiply_add(sums[i][j], high.a[i], high.b[j]);
  }
}

INLINE void copy_stage(LOCAL Input* stage, struct Window* a, struct Window* b, bool wanted) {
  if (wanted) {
    copy_slice(stage, a, TILE_M, A_ALONG_K, A_ALIGNED);
    copy_slice(stage + A_SLICE, b, TILE_N, B_ALONG_K, B_ALIGNED);
  }
  commit_copies();  // even if empty, so that every wait counts the same number of commits
}

#define FOR_EACH_SUM(i, j, r) \
  FOR_EACH (i, WARP_M / 16)   \
    FOR_EACH (j, WARP_N / 8)  \
      FOR_EACH (r, 4)

KERNEL(ITEMS, 1) matmul(PRODUCT_PARAMETERS) {
  LOCAL_ARRAY(Input, ring, STAGES * STAGE);
  const struct Part part = part_of(layout, group_index(), TILE_M, TILE_N);
  const uint warp = item_index() / 32;
  const uint row = warp / (TILE_N / WARP_N) * WARP_M;
  const uint column = warp % (TILE_N / WARP_N) * WARP_N;
  const uint slices = (part.k_end - part.k_begin + TILE_K - 1) / TILE_K;
  struct Window a_window = window_on(a + part.a_offset, layout.a_pitch, part.row, layout.m, part, A_ALONG_K);
  struct Window b_window =
      window_on(b + part.b_offset, layout.b_pitch, part.column, layout.n, part, B_ALONG_K);
  FOR_EACH (stage, STAGES) copy_stage(ring + stage * STAGE, &a_window, &b_window, stage < slices);

  T sums[WARP_M / 16][WARP_N / 8][4];
  FOR_EACH_SUM(i, j, r) sums[i][j][r] = 0;
  struct Fragments fragments[2];
  wait_for_copies(STAGES - 1);
  group_barrier();
  read_fragments(&fragments[0], ring, row, column, 0);
  uint stage = 0;
#pragma unroll 1
  for (uint slice = 0; slice < slices; ++slice) {
#if SPLIT_TF32
    T of_slice[WARP_M / 16][WARP_N / 8][4];
    FOR_EACH_SUM(i, j, r) of_slice[i][j][r] = 0;
#else
#define of_slice sums
#endif
    // Each step's fragments are read during the step before, across slices too.
    LOCAL Input* const finished = ring + stage * STAGE;
    FOR_EACH (step, STEPS) {
      if (step == STEPS - 1) {
        wait_for_copies(STAGES - 2);
        group_barrier();
        stage = stage + 1 == STAGES ? 0 : stage + 1;
      }
      read_fragments(&fragments[(step + 1) % 2], ring + stage * STAGE, row, column, (step + 1) % STEPS);
      multiply_step(of_slice, &fragments[step % 2]);
    }
    copy_stage(finished, &a_window, &b_window, slice + STAGES < slices);
#if SPLIT_TF32
    FOR_EACH_SUM(i, j, r) sums[i][j][r] += of_slice[i][j][r];
#endif
  }

  const uint lane = item_index() % 32;
  FOR_EACH (i, WARP_M / 16)
    FOR_EACH (j, WARP_N / 8)
      FOR_EACH (piece, 2) {
        update_pair(c + part.c_offset, layout, part.row + row + 16 * i + 8 * piece + lane / 4,
                    part.column + column + 8 * j + lane % 4 * 2, sums[i][j][2 * piece],
                    sums[i][j][2 * piece + 1], alpha, beta);
      }
}
