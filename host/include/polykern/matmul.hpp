#pragma once

#include <polykern/call.hpp>
#include <polykern/device.hpp>

namespace polykern {

/// What f32 products may be computed in. A device without tensor cores computes all three as `exact`.
enum class Math {
  exact,   ///< Only arithmetic of the inputs' precision.
  tf32x3,  ///< Each input is split in two, and three tensor-core products give nearly f32 accuracy.
  tf32,    ///< Inputs are rounded to 11 significant bits.
};

struct MatmulOptions {
  double alpha = 1;
  double beta = 0;  ///< With 0, the old C is never read.
  bool transpose_a = false;
  bool transpose_b = false;
  Math math = Math::exact;
  CallOptions call{};
};

/// C = alpha * A * B + beta * C, in f32, f64, or f16 with sums in f32. C has the inputs' type, or f32 for f16
/// inputs.
///
/// Shapes are as in numpy: a 3-D operand is a batch of matrices, which a single matrix is multiplied with in
/// turn, and a 1-D operand is a vector. C may not share memory with A or B.
POLYKERN_API void matmul_into(const Team& team, const AnyArray& c, const AnyArray& a, const AnyArray& b,
                              const MatmulOptions& options = {});

/// The shape of A * B. Throws InputError if they do not match.
POLYKERN_API Shape matmul_shape(const Shape& a, const Shape& b, const MatmulOptions& options = {});

template <class T>
Array<T> matmul(const Team& team, const Array<T>& a, const Array<T>& b, const MatmulOptions& options = {}) {
  Array<T> c(matmul_shape(a.shape(), b.shape(), options));
  matmul_into(team, c, a, b, options);
  return c;
}

}  // namespace polykern
