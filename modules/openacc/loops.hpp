#pragma once

#include <cstdint>

// The workloads as plain loops with OpenACC directives, for float and double. Every pointer is to memory on
// the current OpenACC device, and each call returns when its work is done.
namespace polykern::peers::openacc {

/// Whether a compute region runs anywhere but on the host.
bool regions_are_offloaded();

template <class T>
void add(T* sum, const T* x, const T* y, long count);

template <class T>
void saxpy(T* result, T alpha, const T* x, const T* y, long count);

/// `plane` holds the spacing of the pixels, and the two parts each of the centre and of c.
template <class T>
void fractal(int which, std::uint32_t* counts, const T* plane, int width, int height,
             std::uint32_t iterations);

/// One generation of B3/S23, on rows of 32 cells to a word.
void life(std::uint32_t* next, const std::uint32_t* board, int width, int height, bool dead_edges);

struct Product {
  int batch, m, n, k;
  bool transpose_a, transpose_b;
};
template <class T>
void matmul(T* c, const T* a, const T* b, Product sizes);

}  // namespace polykern::peers::openacc
