#pragma once

#include <polykern/peer.hpp>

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

  static int number(const PeerTask& task, const char* name) {
    return static_cast<int>(task.numbers.at(name));
  }
  static bool in_full_precision(const PeerTask& task) {
    return task.operation == "matmul" && task.type != DType::f16;
  }
};

}  // namespace polykern::peers
