#pragma once

#include "host/workloads/matmul/workload.hpp"
#include "host/workloads/random.hpp"
#include "tests/support/devices.hpp"

namespace polykern::test {

struct Product {
  std::size_t m;
  std::size_t n;
  std::size_t k;
  MatmulOptions options = {};
  std::size_t batch = 1;

  Shape a_shape() const { return options.transpose_a ? Shape{batch, k, m} : Shape{batch, m, k}; }
  Shape b_shape() const { return options.transpose_b ? Shape{batch, n, k} : Shape{batch, k, n}; }
  Shape c_shape() const { return {batch, m, n}; }
};

/// Multiplies random matrices, and verifies the result.
inline void check_product(const Team& team, const CallOptions& call, DType type, Product one) {
  INFO(one.batch, " x ", one.m, " x ", one.n, " x ", one.k, ", transposed ", one.options.transpose_a,
       one.options.transpose_b);
  one.options.call = call;
  const AnyArray a = random_array(type, one.a_shape(), 1);
  const AnyArray b = random_array(type, one.b_shape(), 2);
  const AnyArray old_c = random_array(type, one.c_shape(), 3);
  const GuardedOutput c(type, old_c.shape());  // all NaN, which beta = 0 must not read
  if (one.options.beta != 0) std::ranges::copy(old_c.read_bytes(), c.array().write_bytes().begin());
  matmul_into(team, c.array(), a, b, one.options);
  const Verdict verdict = workloads::matmul::verify(c.array(), a, b, one.options, &old_c);
  CHECK_MESSAGE(verdict.right, verdict.detail);
}

}  // namespace polykern::test
