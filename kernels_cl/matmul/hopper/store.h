// Writes a warp's sums. In registers a lane holds two neighbours of a row, too few to coalesce, so the sums
// pass through local memory in patches.
//
// With C_TRANSPOSED the host has swapped A and B, and the kernel's rows are C's columns. Everything after the
// patch is in C's own lines.
#pragma once

#include "matmul/hopper/ring.h"

// A warp's sums come in fragments of 16 x 8, row by row. Those rows are FRAGMENT_STRIDE apart in the tile.
#define FRAGMENTS_DOWN (WARP_ROWS / 16)
#define FRAGMENTS_ACROSS (WARP_COLUMNS / 8)
#define ROW_SUMS (4 * FRAGMENTS_ACROSS)
#define SUMS (FRAGMENTS_DOWN * ROW_SUMS)

// Long lines are best: where C's rows are not aligned, the two parts of a sector then arrive together.
#define MOST_PATCH_COLUMNS ((C_TRANSPOSED ? 128 : 256) / T_BYTES)
#define PATCH_COLUMNS (WARP_COLUMNS < MOST_PATCH_COLUMNS ? WARP_COLUMNS : MOST_PATCH_COLUMNS)
#define PATCH_ROWS (PATCH_COLUMNS * T_BYTES > 128 ? 8 : 16)
#define PATCHES_ACROSS (WARP_COLUMNS / PATCH_COLUMNS)
#define PATCHES (WARP_ROWS / PATCH_ROWS * PATCHES_ACROSS)
#define PATCH_LINES (C_TRANSPOSED ? PATCH_COLUMNS : PATCH_ROWS)
#define PATCH_LENGTH (C_TRANSPOSED ? PATCH_ROWS : PATCH_COLUMNS)
// The padding keeps a fragment's stores in different banks.
#define PATCH_PITCH (C_TRANSPOSED ? 20 : PATCH_COLUMNS | 8)

struct Result {
  GLOBAL Output* c;
  T alpha;
  T beta;
};

// A rectangle of C, or of a tile of partial sums.
struct Area {
  ulong offset;
  uint pitch;
  int lines;
  int length;
};

// The part of an area from one of the kernel's rows and columns on.
INLINE struct Area area_from(struct Area area, uint row, uint column) {
  const uint line = C_TRANSPOSED ? column : row;
  const uint start = C_TRANSPOSED ? row : column;
  area.offset += (ulong)line * area.pitch + start;
  area.lines -= line;
  area.length -= start;
  return area;
}

INLINE uint tile_lines(const struct Schedule schedule) {
  return C_TRANSPOSED ? schedule.b.extent : schedule.a.extent;
}
INLINE uint tile_length(const struct Schedule schedule) {
  return C_TRANSPOSED ? schedule.a.extent : schedule.b.extent;
}

INLINE struct Area area_of_tile(const struct Schedule schedule, uint tile) {
  const struct Position corner = corner_of(schedule, tile);
  struct Area area;
  area.lines = C_TRANSPOSED ? schedule.b.size : schedule.a.size;
  area.length = area.pitch = C_TRANSPOSED ? schedule.a.size : schedule.b.size;
  area.offset = (ulong)corner.matrix * schedule.a.size * schedule.b.size;
  area = area_from(area, corner.row, corner.column);
  area.lines = min(area.lines, (int)tile_lines(schedule));
  area.length = min(area.length, (int)tile_length(schedule));
  return area;
}

// `run` is 1, or PACK at an aligned address.
INLINE void read_run(T* values, GLOBAL const Output* from, const uint run) {
#if HALF_OUTPUT
  FOR_EACH (i, run) values[i] = read_output(from + i);
#else
  if (run == 1) values[0] = *from;
  if (run != 1) read_pack(values, from);
#endif
}

INLINE void write_run(GLOBAL Output* to, const T* values, const uint run) {
  if (run == 1) {
    write_output(to, values[0]);
    return;
  }
#if HALF_OUTPUT
  asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(two_halves(values[0], values[1])),
               "r"(two_halves(values[2], values[3]))
               : "memory");
#else
  write_pack(to, values);
#endif
}

// Keeps four loads of the old C in flight. With beta = 0 it is not read, so it may hold anything.
INLINE void drain_to_c(uint patch, const struct Result result, const struct Area area, const uint run) {
  const uint pass_size = 32 * run;
  const uint passes = min(PATCH_LINES * PATCH_LENGTH / pass_size, 4U);
  const uint first_line = lane_index() * run / PATCH_LENGTH;
  const uint first_start = lane_index() * run % PATCH_LENGTH;
  const int lines = area.lines - first_line;
  const int length = area.length - first_start;
  GLOBAL Output* first = result.c + area.offset + (ulong)first_line * area.pitch + first_start;
  patch += (first_line * PATCH_PITCH + first_start) * T_BYTES;
  FOR_EACH (batch, PATCH_LINES * PATCH_LENGTH / pass_size / passes) {
    T values[4][PACK];
    GLOBAL Output* to[4];
    bool inside[4];
    FOR_EACH (pass, passes) {
      const int line = (batch * passes + pass) * pass_size / PATCH_LENGTH;
      const int start = (batch * passes + pass) * pass_size % PATCH_LENGTH;
      const uint from = patch + (line * PATCH_PITCH + start) * T_BYTES;
      if (run == 1) values[pass][0] = load_value(from);
      if (run != 1) load_pack(values[pass], from);
      FOR_EACH (i, run) values[pass][i] *= result.alpha;
      to[pass] = first + (ulong)line * area.pitch + start;
      inside[pass] = line < lines && start < length;
    }
    if (result.beta != 0) {
      T old[4][PACK] = {{0}};
      FOR_EACH (pass, passes)
        if (inside[pass]) read_run(old[pass], to[pass], run);
      FOR_EACH (pass, passes)
        FOR_EACH (i, run) values[pass][i] += result.beta * old[pass][i];
    }
    FOR_EACH (pass, passes)
      if (inside[pass]) write_run(to[pass], values[pass], run);
  }
}

INLINE void drain_to_partials(uint patch, GLOBAL T* partials, const struct Area area) {
  const uint lines_at_once = 32 * PACK / PATCH_LENGTH;
  const int start = lane_index() * PACK % PATCH_LENGTH;
  FOR_EACH (pass, PATCH_LINES / lines_at_once) {
    const int line = pass * lines_at_once + lane_index() * PACK / PATCH_LENGTH;
    T values[PACK];
    load_pack(values, patch + (line * PATCH_PITCH + start) * T_BYTES);
    if (line < area.lines && start < area.length)
      write_pack(partials + ((uint)area.offset + line * area.pitch + start), values);
  }
}

INLINE uint row_of_patch(uint index) { return index / PATCHES_ACROSS * PATCH_ROWS; }
INLINE uint column_of_patch(uint index) { return index % PATCHES_ACROSS * PATCH_COLUMNS; }

INLINE void fill_patch(uint patch, const Sum* sums, const uint index) {
  sums += row_of_patch(index) / 16 * ROW_SUMS + column_of_patch(index) / 2 + row_of_patch(index) % 16 / 4;
  FOR_EACH (fragment, PATCH_COLUMNS / 8)
    FOR_EACH (lower, PATCH_ROWS / 8) {
      const uint row = lane_index() / 4 + 8 * lower;
      const uint column = lane_index() % 4 * 2 + 8 * fragment;
      const Sum* pair = sums + 4 * fragment + 2 * lower;
      if (C_TRANSPOSED) {
        FOR_EACH (i, 2) store_value(patch + ((column + i) * PATCH_PITCH + row) * T_BYTES, (T)pair[i]);
      } else {
        store_pair(patch + (row * PATCH_PITCH + column) * T_BYTES, (T)pair[0], (T)pair[1]);
      }
    }
}

#if HALF_OUTPUT

// The usual case of an f16 result. Rounding first halves the traffic in local memory.
INLINE void store_halves(uint patch, const Sum sums[ROW_SUMS], const struct Result result,
                         const struct Area area) {
  const uint lane = lane_index();
  const int lines = area.lines - lane / 8;
  GLOBAL Output* to = result.c + area.offset + (ulong)(lane / 8) * area.pitch + lane % 8 * 8;
  FOR_EACH (block, WARP_COLUMNS / 64) {
    uint words[4][4];
    FOR_EACH (i, 4) {
      const Sum* eight = sums + 32 * block + 8 * i;
      FOR_EACH (j, 4) words[i][j] = two_halves(result.alpha * eight[2 * j], result.alpha * eight[2 * j + 1]);
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       patch + swizzled(lane % 16, 32 * i + lane / 16 * 16)),
                   "r"(words[i][0]), "r"(words[i][1]), "r"(words[i][2]), "r"(words[i][3])
                   : "memory");
    }
    warp_barrier();
    FOR_EACH (i, 4) load_words(words[i], patch + swizzled(4 * i + lane / 8, lane % 8 * 16));
    warp_barrier();
    FOR_EACH (i, 4) {
      if ((int)(4 * i) < lines && (int)(64 * block + lane % 8 * 8) < area.length)
        write_words(to + (ulong)(4 * i) * area.pitch + 64 * block, words[i]);
    }
  }
}

#endif

// `area` starts at the warp's corner: in `partials` if the tile is shared, and otherwise in C.
INLINE void store_sums(uint patch, const Sum sums[SUMS], const struct Result result, GLOBAL T* partials,
                       bool is_shared, const struct Area area) {
#if HALF_OUTPUT
  if (!is_shared && area.pitch % 8 == 0 && result.beta == 0) {
    FOR_EACH (down, FRAGMENTS_DOWN)
      store_halves(patch, sums + down * ROW_SUMS, result, area_from(area, down * FRAGMENT_STRIDE, 0));
    return;
  }
#endif
  // Only the choice of registers is unrolled, which keeps the code within the instruction cache.
#pragma unroll 1
  for (uint index = 0; index < PATCHES; ++index) {
    const uint row = row_of_patch(index);
    const struct Area part = area_from(area, row / 16 * FRAGMENT_STRIDE + row % 16, column_of_patch(index));
    if (part.lines <= 0 || part.length <= 0) continue;
    // Given `index == known`, the OpenCL compiler indexes the sums by `index`, and so keeps them in memory.
    FOR_EACH (known, PATCHES)
      if (1U << index & 1U << known) fill_patch(patch, sums, known);
    warp_barrier();
    if (is_shared) {
      drain_to_partials(patch, partials, part);
    } else if (area.pitch % PACK == 0) {
      drain_to_c(patch, result, part, PACK);
    } else {
      drain_to_c(patch, result, part, 1);
    }
    warp_barrier();
  }
}
