// How mma.cl reads its operands and writes its results.
#pragma once

#include "matmul/ptx.h"

#if NVIDIA_SM >= 80
INLINE void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until at most this many of the work-item's latest commits are still in flight.
#define wait_for_copies(pending) asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")
#else
#define commit_copies()
#define wait_for_copies(pending)
#endif

// The part of an operand that one work-group reads, as stored. A line is a run along the contiguous axis.
struct Window {
  GLOBAL const Input* corner;
  ulong pitch;
  int lines;   // left in the matrix from the corner on,
  int length;  // and elements left in each
};

INLINE struct Window window_on(GLOBAL const Input* matrix, ulong pitch, uint first, uint size,
                               const struct Part part, const bool along_k) {
  struct Window window;
  window.corner = matrix + index_of(first, part.k_begin, pitch, along_k);
  window.pitch = pitch;
  window.lines = along_k ? size - first : part.k_end - part.k_begin;
  window.length = along_k ? part.k_end - part.k_begin : size - first;
  return window;
}

// Whether a slice lies wholly inside the matrix.
INLINE bool covers(const struct Window* window, const int extent, const int depth, const bool along_k) {
  return window->lines >= (along_k ? extent : depth) && window->length >= (along_k ? depth : extent);
}

INLINE void advance(struct Window* window, const uint depth, const bool along_k) {
  window->corner += index_of(0, depth, window->pitch, along_k);
  *(along_k ? &window->length : &window->lines) -= depth;
}

// Copies `run` elements at (line, start) of a window, as zeros where they lie outside the matrix.
INLINE void copy_run(uint to, const struct Window* window, int line, int start, const int run) {
  const int valid = line < window->lines ? max(0, min(run, window->length - start)) : 0;
  copy_async(to, window->corner + line * window->pitch + start, run * INPUT_BYTES, valid * INPUT_BYTES);
}

// Stores two neighbouring results of a row.
INLINE void update_pair(GLOBAL Output* c, const struct Layout layout, uint row, uint column, T first,
                        T second, T alpha, T beta) {
  GLOBAL Output* to = c + (ulong)row * layout.n + column;
  if (row >= layout.m || column >= layout.n) return;
  if (C_ALIGNED && beta == 0) {
#if HALF_OUTPUT
    *(GLOBAL uint*)to = two_halves(alpha * first, alpha * second);
#else
    JOIN(T, 2) both;
    both.x = alpha * first;
    both.y = alpha * second;
    *(GLOBAL JOIN(T, 2)*)to = both;
#endif
    return;
  }
  update(to, first, alpha, beta);
  if (column + 1 < layout.n) update(to + 1, second, alpha, beta);
}
