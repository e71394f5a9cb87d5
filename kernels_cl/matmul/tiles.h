// The product on a GPU's FMA units, without tensor cores.
//
// A work-group computes a TILE_M x TILE_N tile of C, and each work-item ITEM_M x ITEM_N of it, in registers:
// 16 x 8 takes 6 local loads for 128 multiply-adds. Slices of A and B, TILE_K deep, pass through two local
// buffers with k as the slow axis. Both levels are double-buffered: the next slice is prefetched from global
// memory into registers, and the next step of k from local memory. That takes one barrier a slice, and hides
// the latency of both.
//
// Edges cost nothing in the loop. Rows past the edge repeat the last one, and their results are dropped; the
// part of k that does not fill a slice goes first, padded with zeros.
#pragma once

#include "matmul/product.h"

#define ITEMS ((TILE_M / ITEM_M) * (TILE_N / ITEM_N))

// Runs of 32 work-items form a 4 x 8 patch, so that they read few distinct packs. Results do not depend on
// the warp size.
#define PATCH_M 4
#define PATCH_N 8
#define PATCHES_ACROSS (TILE_N / (PATCH_N * ITEM_N))

// A pack of padding avoids bank conflicts in the transposing stores.
#define A_PITCH (TILE_M + PACK)
#define B_PITCH (TILE_N + PACK)
#define BUFFER (TILE_K * (A_PITCH + B_PITCH))

#define A_PACKS (TILE_M * TILE_K / PACK / ITEMS)
#define B_PACKS (TILE_N * TILE_K / PACK / ITEMS)
#define MOST_PACKS (A_PACKS > B_PACKS ? A_PACKS : B_PACKS)

#if TILE_M % (PATCH_M * ITEM_M) || TILE_N % (PATCH_N * ITEM_N) || ITEM_M % PACK || ITEM_N % PACK ||    \
    TILE_K % PACK || A_PACKS * ITEMS * PACK != TILE_M * TILE_K ||                                      \
    B_PACKS * ITEMS * PACK != TILE_N * TILE_K || ITEMS % (TILE_M / PACK) || ITEMS % (TILE_N / PACK) || \
    ITEMS % TILE_K
#error "these tile sizes do not fit together"
#endif

// One work-item's share of loading one operand. `extent`, `along_k` and `aligned` are constants at every
// call.
//
// A work-item normally moves whole packs. From an unaligned k-major operand it moves single elements of
// several rows instead, so that the reads stay coalesced.
struct Mover {
  GLOBAL const Input* from[MOST_PACKS];
  int inside;  // how far the matrix reaches beyond the work-item's first row or column
  T held[MOST_PACKS][PACK];
};

#define FOR_EACH_PACK(i, extent) FOR_EACH (i, (extent) * TILE_K / PACK / ITEMS)
#define ROW_STEP(i, j) ((int)((i) * PACK + (j)) * (ITEMS / TILE_K))

INLINE uint outer_of(uint i, const uint extent, const bool along_k, const bool aligned) {
  if (!along_k) return item_index() % (extent / PACK) * PACK;
  return aligned ? (item_index() + i * ITEMS) / (TILE_K / PACK) : item_index() / TILE_K;
}

INLINE uint k_of(uint i, const uint extent, const bool along_k, const bool aligned) {
  if (!along_k) return (item_index() + i * ITEMS) / (extent / PACK);
  return aligned ? item_index() % (TILE_K / PACK) * PACK : item_index() % TILE_K;
}

// Reads the next `depth` of k into registers.
INLINE void fetch(struct Mover* mover, ulong pitch, uint depth, const uint extent, const bool along_k,
                  const bool aligned) {
  FOR_EACH_PACK (i, extent) {
    if (depth != TILE_K && k_of(i, extent, along_k, aligned) >= depth) continue;
    if (aligned) {
      unpack(mover->held[i], *(GLOBAL const pack*)mover->from[i]);
    } else {
      FOR_EACH (j, PACK) {
        if ((along_k ? ROW_STEP(i, j) : (int)j) >= mover->inside) continue;
        mover->held[i][j] =
            read_input(along_k ? mover->from[0] + ROW_STEP(i, j) * pitch : mover->from[i] + j);
      }
    }
  }
  FOR_EACH_PACK (i, extent) mover->from[i] += index_of(0, depth, pitch, along_k);
}

INLINE void start(struct Mover* mover, GLOBAL const Input* matrix, ulong pitch, uint first, uint size,
                  uint k_begin, uint depth, const uint extent, const bool along_k, const bool aligned) {
  FOR_EACH_PACK (i, extent) {
    const uint outer =
        min(first + outer_of(i, extent, along_k, aligned), size - (aligned && !along_k ? PACK : 1));
    mover->from[i] = matrix + index_of(outer, k_begin + k_of(i, extent, along_k, aligned), pitch, along_k);
    mover->inside = size - outer;
    FOR_EACH (j, PACK) mover->held[i][j] = 0;
  }
  fetch(mover, pitch, depth, extent, along_k, aligned);
}

INLINE void stash(LOCAL T* slice, const struct Mover* mover, const uint extent, const bool along_k,
                  const bool aligned) {
  FOR_EACH_PACK (i, extent) {
    LOCAL T* to =
        slice + k_of(i, extent, along_k, aligned) * (extent + PACK) + outer_of(i, extent, along_k, aligned);
    if (along_k) {
      FOR_EACH (j, PACK) to[aligned ? j * (extent + PACK) : ROW_STEP(i, j)] = mover->held[i][j];
    } else {
      *(LOCAL pack*)to = packed(mover->held[i]);
    }
  }
}

#define A_SHAPE TILE_M, A_ALONG_K, A_ALIGNED && !HALF_INPUTS
#define B_SHAPE TILE_N, B_ALONG_K, B_ALIGNED && !HALF_INPUTS

INLINE void fetch_both(struct Mover* a, struct Mover* b, const struct Layout layout) {
  fetch(a, layout.a_pitch, TILE_K, A_SHAPE);
  fetch(b, layout.b_pitch, TILE_K, B_SHAPE);
}

INLINE void stash_both(LOCAL T* buffer, const struct Mover* a, const struct Mover* b) {
  stash(buffer, a, A_SHAPE);
  stash(buffer + TILE_K * A_PITCH, b, B_SHAPE);
  group_barrier();
}

// A work-item's column of A and row of B at one k.
struct Factors {
  T a[ITEM_M];
  T b[ITEM_N];
};

INLINE void read_factors(struct Factors* factors, LOCAL const T* buffer, uint k, uint row, uint column) {
  LOCAL const pack* a = (LOCAL const pack*)(buffer + k * A_PITCH + row);
  LOCAL const pack* b = (LOCAL const pack*)(buffer + TILE_K * A_PITCH + k * B_PITCH + column);
  FOR_EACH (i, ITEM_M / PACK) unpack(factors->a + i * PACK, a[i * PATCH_M]);
  FOR_EACH (j, ITEM_N / PACK) unpack(factors->b + j * PACK, b[j * PATCH_N]);
}

// Serpentine order, so that each FMA finds one operand of the previous one in the reuse cache.
INLINE void accumulate(T sums[ITEM_M][ITEM_N], const struct Factors* factors) {
  FOR_EACH (outer, ROWS_OUTER ? ITEM_M : ITEM_N)
    FOR_EACH (step, ROWS_OUTER ? ITEM_N : ITEM_M) {
      const uint inner = outer % 2 ? (ROWS_OUTER ? ITEM_N : ITEM_M) - 1 - step : step;
      const uint i = ROWS_OUTER ? outer : inner;
      const uint j = ROWS_OUTER ? inner : outer;
      sums[i][j] = fma(factors->a[i], factors->b[j], sums[i][j]);
    }
}

INLINE void write_tile(GLOBAL Output* c, T sums[ITEM_M][ITEM_N], uint m, uint n, uint first_row,
                       uint first_column, T alpha, T beta) {
  FOR_EACH (i, ITEM_M)
    FOR_EACH (j, ITEM_N / PACK) {
      const uint row = first_row + i / PACK * PATCH_M * PACK + i % PACK;
      const uint column = first_column + j * PATCH_N * PACK;
      GLOBAL Output* to = c + (ulong)row * n + column;
      if (row >= m || column >= n) continue;
#if C_ALIGNED && !HALF_OUTPUT
      T values[PACK];
      FOR_EACH (lane, PACK) values[lane] = alpha * sums[i][j * PACK + lane];
      if (beta != 0) {
        T old[PACK];
        unpack(old, *(GLOBAL const pack*)to);
        FOR_EACH (lane, PACK) values[lane] += beta * old[lane];
      }
      *(GLOBAL pack*)to = packed(values);
#else
      FOR_EACH (lane, PACK)
        if (column + lane < n) update(to + lane, sums[i][j * PACK + lane], alpha, beta);
#endif
    }
}

INLINE void multiply_tile(PRODUCT_PARAMETERS, LOCAL T* buffers) {
  const struct Part part = part_of(layout, group_index(), TILE_M, TILE_N);
  const uint patch = item_index() / (PATCH_M * PATCH_N);
  const uint in_patch = item_index() % (PATCH_M * PATCH_N);
  // Z order: each quarter of a patch then reads 2 packs of one operand and 4 of the other.
  const uint row = patch / PATCHES_ACROSS * PATCH_M * ITEM_M + (in_patch / 16 * 2 + in_patch % 2) * PACK;
  const uint column = patch % PATCHES_ACROSS * PATCH_N * ITEM_N + in_patch / 2 % PATCH_N * PACK;
  const uint whole_slices = (part.k_end - part.k_begin - 1) / TILE_K;
  const uint first_depth = part.k_end - part.k_begin - whole_slices * TILE_K;

  struct Mover a_mover;
  struct Mover b_mover;
  start(&a_mover, a + part.a_offset, layout.a_pitch, part.row, layout.m, part.k_begin, first_depth, A_SHAPE);
  start(&b_mover, b + part.b_offset, layout.b_pitch, part.column, layout.n, part.k_begin, first_depth,
        B_SHAPE);
  stash_both(buffers, &a_mover, &b_mover);

  T sums[ITEM_M][ITEM_N];
  FOR_EACH (i, ITEM_M)
    FOR_EACH (j, ITEM_N) sums[i][j] = 0;
  struct Factors factors[2];
  read_factors(&factors[0], buffers, 0, row, column);
  uint current = 0;
  // Compilers sink loads to save registers, but not across iterations: EARLY issues them a slice ahead.
  if (EARLY && whole_slices > 0) fetch_both(&a_mover, &b_mover, layout);
#pragma unroll 1
  for (uint slice = 0; slice < whole_slices; ++slice) {
    if (!EARLY) fetch_both(&a_mover, &b_mover, layout);
    FOR_EACH (k, TILE_K) {
      if (k == TILE_K - 1) {
        current = BUFFER - current;
        stash_both(buffers + current, &a_mover, &b_mover);
        if (EARLY && slice + 1 < whole_slices) fetch_both(&a_mover, &b_mover, layout);
      }
      read_factors(&factors[(k + 1) % 2], buffers + current, (k + 1) % TILE_K, row, column);
      accumulate(sums, &factors[k % 2]);
    }
  }
  FOR_EACH (k, TILE_K) {
    if (k + 1 < TILE_K) read_factors(&factors[(k + 1) % 2], buffers + current, k + 1, row, column);
    accumulate(sums, &factors[k % 2]);
  }
  write_tile(c + part.c_offset, sums, layout.m, layout.n, part.row + row, part.column + column, alpha, beta);
}
