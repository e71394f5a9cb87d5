// Products of integer matrices, which devices can only multiply as f64.
#pragma once

#include <polykern/matmul.hpp>

#include <polykern/workload.hpp>

#include "runtime/core/int128.hpp"

namespace polykern::workloads::matmul {

/// No sum on the way to alpha * A * B + beta * C is larger. The arrays are f64, and C may be left out.
double largest_sum(const std::vector<AnyArray>& operands, const MatmulOptions& options);

/// The exact product, from products in f64 of so few bits at a time that none is rounded.
class IntegerProduct {
 public:
  /// Whether the factors are whole, and 128 bits hold such sums.
  static bool is_possible(double largest_sum, const MatmulOptions& options);

  /// A, B and perhaps C, all of i64 or all of u64.
  IntegerProduct(const Team& team, std::vector<AnyArray> operands, const MatmulOptions& options);

  /// In f64 if that holds every entry, else in i64 if that does, else rounded to f64.
  AnyArray result() const;
  bool is_rounded() const { return !fits_f64_ && !fits_i64_; }
  Verdict verify() const;

 private:
  std::vector<AnyArray> operands_;
  MatmulOptions options_;
  Shape shape_;
  std::vector<core::Int128> entries_;
  bool fits_f64_ = true;
  bool fits_i64_ = true;
};

}  // namespace polykern::workloads::matmul
