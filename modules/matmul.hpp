#pragma once

#include <optional>

#include "modules/calls.hpp"

namespace polykern::peers {

/// A "matmul" task in BLAS's terms, for row-major arrays A, B and C.
struct Gemm {
  explicit Gemm(const PeerTask& task)
      : m(number(task, "m")),
        n(number(task, "n")),
        k(number(task, "k")),
        batch(number(task, "batch")),
        transpose_a(number(task, "transpose_a") != 0),
        transpose_b(number(task, "transpose_b") != 0),
        tf32(number(task, "tf32") != 0) {}

  int m;
  int n;
  int k;
  int batch;
  bool transpose_a;
  bool transpose_b;
  bool tf32;
  int a_pitch = transpose_a ? m : k;
  int b_pitch = transpose_b ? k : n;
  long a_size = long{m} * k;
  long b_size = long{k} * n;
  long c_size = long{m} * n;

  /// A product with a single row or column, as y = M x or y = M' x for a row-major matrix M.
  struct Gemv {
    std::size_t matrix;  ///< Which operand M is: 0 for A, 1 for B. The other is x.
    int rows;
    int columns;
    bool transposed;
  };
  std::optional<Gemv> as_gemv() const {
    if (n == 1) return Gemv{0, transpose_a ? k : m, a_pitch, transpose_a};
    if (m == 1) return Gemv{1, transpose_b ? n : k, b_pitch, !transpose_b};
    return std::nullopt;
  }

  static int number(const PeerTask& task, const char* name) {
    return static_cast<int>(task.numbers.at(name));
  }
  static bool in_full_precision(const PeerTask& task) {
    return task.operation == "matmul" && task.type != DType::f16;
  }
};

}  // namespace polykern::peers
