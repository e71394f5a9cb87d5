#pragma once

#include <polykern/matmul.hpp>

#include "host/workloads/builtin.hpp"

namespace polykern::workloads::matmul {

inline const Routine& routine() {
  static const Routine& found = builtin_routine("matmul");
  return found;
}

/// The sizes of C = A * B, once transpositions are undone.
struct Sizes {
  std::size_t batch = 1;
  std::size_t m = 1;
  std::size_t n = 1;
  std::size_t k = 0;
  bool a_is_batch = false;
  bool b_is_batch = false;
  bool a_along_k = true;   ///< Whether k is the contiguous axis: so for A unless it is transposed,
  bool b_along_k = false;  ///< and for B only if it is.

  double operations() const { return 2.0 * static_cast<double>(batch * m * n) * static_cast<double>(k); }
  std::size_t a_pitch() const { return a_along_k ? k : m; }
  std::size_t b_pitch() const { return b_along_k ? k : n; }
  std::size_t a_index(std::size_t matrix, std::size_t row, std::size_t depth) const {
    return (a_is_batch ? matrix * m * k : 0) + (a_along_k ? row * k + depth : depth * m + row);
  }
  std::size_t b_index(std::size_t matrix, std::size_t column, std::size_t depth) const {
    return (b_is_batch ? matrix * n * k : 0) + (b_along_k ? column * k + depth : depth * n + column);
  }
};

/// Throws InputError if the shapes do not match.
Sizes sizes_of(const Shape& a, const Shape& b, const MatmulOptions& options);

/// One product of dense arrays, on one device.
struct Task : Sizes {
  AnyArray c;
  AnyArray a;
  AnyArray b;
  double alpha = 1;
  double beta = 0;
  Math math = Math::exact;

  DType sum_type() const { return a.dtype() == DType::f64 ? DType::f64 : DType::f32; }
  /// A matrix times a vector, with the matrix in A.
  bool is_thin() const { return n == 1; }
};

std::string_view name_of(Math math);
/// What the choice of variant and tiles depends on: the arithmetic, and a class of shape.
std::vector<std::string> traits_of(const Task& task);

/// Runs a task with the call's variant.
void multiply(Call& call, Task task);
void launch(Call& call, const Task& task);
void run_simd(Call& call, const Task& task);
/// The definition: on one thread for `serial`, and as a parallel loop for `openmp`.
void run_plain(Call& call, const Task& task);

/// Does a task in blocks of C and panels of k, for devices that cannot hold a whole operand.
void run_in_blocks(const Team& team, const Task& task, Job job, const CallOptions& options);

}  // namespace polykern::workloads::matmul
