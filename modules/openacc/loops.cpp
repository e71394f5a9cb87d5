#include "modules/openacc/loops.hpp"

#include <openacc.h>

#include "host/workloads/fractal/scalar_formulas.hpp"

namespace polykern::peers::openacc {
namespace {

using workloads::fractal::ScalarFormulas;

template <class T, int kFractal>
void count_orbits(std::uint32_t* counts, const T* plane, int width, int height, std::uint32_t iterations) {
  using F = ScalarFormulas<T>;
#pragma acc parallel loop gang num_gangs(height) vector_length(128) deviceptr(counts, plane)
  for (int row = 0; row < height; ++row) {
#pragma acc loop vector
    for (int column = 0; column < width; ++column) {
      const T x = F::coordinate(T(column), T(width) / 2, plane[0], plane[1]);
      const T y = F::coordinate(T(row), T(height) / 2, -plane[0], plane[2]);
      counts[long{row} * width + column] =
          F::plain_orbit(kFractal, F::complex_of(x, y), F::complex_of(plane[3], plane[4]), iterations).count;
    }
  }
}

// For each cell of a word, how many of it and its two neighbours in the row are alive, in binary.
struct RowSums {
  std::uint32_t ones;
  std::uint32_t twos;
};

#pragma acc routine seq
[[gnu::always_inline]] inline RowSums sums_in_row(const std::uint32_t* row, int word, int width,
                                                  bool dead_edges) {
  const int last_word = (width - 1) / 32;
  const int last_bit = (width - 1) % 32;
  const std::uint32_t wraps = dead_edges ? 0 : 1;
  const std::uint32_t cells = row[word];
  const std::uint32_t west =
      cells << 1 | (word > 0 ? row[word - 1] >> 31 : row[last_word] >> last_bit & wraps);
  const std::uint32_t east =
      cells >> 1 | (word < last_word ? row[word + 1] << 31 : (row[0] & wraps) << last_bit);
  return {west ^ cells ^ east, (west & cells) | (east & (west ^ cells))};
}

}  // namespace

bool regions_are_offloaded() {
  int offloaded = 0;
#pragma acc parallel num_gangs(1) copyout(offloaded)
  offloaded = acc_on_device(acc_device_not_host);
  return offloaded != 0;
}

template <class T>
void add(T* sum, const T* x, const T* y, long count) {
#pragma acc parallel loop gang vector vector_length(128) deviceptr(sum, x, y)
  for (long i = 0; i < count; ++i) sum[i] = x[i] + y[i];
}

// The product must be rounded before the sum. g++ leaves NVIDIA's driver free to fuse a plain one.
template <class T>
void saxpy(T* result, T alpha, const T* x, const T* y, long count) {
#pragma acc parallel loop gang vector vector_length(128) deviceptr(result, x, y)
  for (long i = 0; i < count; ++i) result[i] = ScalarFormulas<T>::fused(alpha, x[i], -T(0)) + y[i];
}

template <class T>
void fractal(int which, std::uint32_t* counts, const T* plane, int width, int height,
             std::uint32_t iterations) {
  constexpr decltype(&count_orbits<T, 0>) kLoops[] = {count_orbits<T, 0>, count_orbits<T, 1>,
                                                      count_orbits<T, 2>, count_orbits<T, 3>,
                                                      count_orbits<T, 4>, count_orbits<T, 5>};
  kLoops[which](counts, plane, width, height, iterations);
}

void life(std::uint32_t* next, const std::uint32_t* board, int width, int height, bool dead_edges) {
  const int words = (width + 31) / 32;
  const std::uint32_t last_cells = ~0U >> (32 * words - width);
#pragma acc parallel loop gang vector_length(128) deviceptr(next, board)
  for (int y = 0; y < height; ++y) {
#pragma acc loop vector
    for (int word = 0; word < words; ++word) {
      const std::uint32_t* row = board + long{y} * words;
      const RowSums level = sums_in_row(row, word, width, dead_edges);
      RowSums above{};
      RowSums below{};
      if (y > 0 || !dead_edges)
        above = sums_in_row(y > 0 ? row - words : board + long{height - 1} * words, word, width, dead_edges);
      if (y < height - 1 || !dead_edges)
        below = sums_in_row(y < height - 1 ? row + words : board, word, width, dead_edges);

      // A cell lives if its block of nine holds 3, or holds 4 with it among them.
      const std::uint32_t ones = above.ones ^ level.ones ^ below.ones;
      const std::uint32_t carry = (above.ones & level.ones) | (below.ones & (above.ones ^ level.ones));
      const std::uint32_t pairs = above.twos ^ level.twos ^ below.twos;
      const std::uint32_t quads = (above.twos & level.twos) | (below.twos & (above.twos ^ level.twos));
      const std::uint32_t twos = pairs ^ carry;
      const std::uint32_t fours = quads ^ (pairs & carry);
      const std::uint32_t alive = (ones & twos & ~fours) | (row[word] & ~ones & ~twos & fours);
      next[long{y} * words + word] = word == words - 1 ? alive & last_cells : alive;
    }
  }
}

template <class T>
void matmul(T* c, const T* a, const T* b, Product sizes) {
  const long batch = sizes.batch, m = sizes.m, n = sizes.n, k = sizes.k;
  const long a_row = sizes.transpose_a ? 1 : k, a_column = sizes.transpose_a ? m : 1;
  const long b_row = sizes.transpose_b ? 1 : n, b_column = sizes.transpose_b ? k : 1;
#pragma acc parallel loop gang collapse(2) vector_length(128) deviceptr(c, a, b)
  for (long matrix = 0; matrix < batch; ++matrix) {
    for (long i = 0; i < m; ++i) {
#pragma acc loop vector
      for (long j = 0; j < n; ++j) {
        const T* row = a + matrix * m * k + i * a_row;
        const T* column = b + matrix * k * n + j * b_column;
        T sum = 0;
#pragma acc loop seq
        for (long step = 0; step < k; ++step) sum += row[step * a_column] * column[step * b_row];
        c[(matrix * m + i) * n + j] = sum;
      }
    }
  }
}

template void add(float*, const float*, const float*, long);
template void add(double*, const double*, const double*, long);
template void saxpy(float*, float, const float*, const float*, long);
template void saxpy(double*, double, const double*, const double*, long);
template void fractal(int, std::uint32_t*, const float*, int, int, std::uint32_t);
template void fractal(int, std::uint32_t*, const double*, int, int, std::uint32_t);
template void matmul(float*, const float*, const float*, Product);
template void matmul(double*, const double*, const double*, Product);

}  // namespace polykern::peers::openacc
