#pragma once

#include <cstdint>
#include <polykern/call.hpp>
#include <polykern/device.hpp>
#include <variant>

// Operands have one type, f32, f64, i32 or i64, and one shape. Integers wrap round, and NaN propagates.
namespace polykern {

/// sum = a + b, bit for bit the same on every device. `sum` may be `a` or `b`.
POLYKERN_API void add_into(const Team& team, const AnyArray& sum, const AnyArray& a, const AnyArray& b,
                           const CallOptions& options = {});

/// result = alpha * x + y, with the product rounded before the sum. `result` may be `x` or `y`.
/// Integer arrays need a whole `alpha`.
POLYKERN_API void saxpy_into(const Team& team, const AnyArray& result, double alpha, const AnyArray& x,
                             const AnyArray& y, const CallOptions& options = {});

enum class Reduction { sum, min, max };

/// An integer for integer arrays, else a real.
using Scalar = std::variant<std::int64_t, double>;

/// Floating sums are pairwise, and the same from run to run on one device. Integer sums have 64 bits.
/// The min or max of no elements is an InputError.
POLYKERN_API Scalar reduce(const Team& team, Reduction reduction, const AnyArray& x,
                           const CallOptions& options = {});
POLYKERN_API Scalar dot(const Team& team, const AnyArray& x, const AnyArray& y,
                        const CallOptions& options = {});

/// What a reduction of T gives.
template <class T>
using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

template <class T>
Array<T> add(const Team& team, const Array<T>& a, const Array<T>& b, const CallOptions& options = {}) {
  Array<T> sum(a.shape());
  add_into(team, sum, a, b, options);
  return sum;
}

template <class T>
Array<T> saxpy(const Team& team, double alpha, const Array<T>& x, const Array<T>& y,
               const CallOptions& options = {}) {
  Array<T> result(x.shape());
  saxpy_into(team, result, alpha, x, y, options);
  return result;
}

template <class T>
Total<T> reduce(const Team& team, Reduction reduction, const Array<T>& x, const CallOptions& options = {}) {
  return std::get<Total<T>>(reduce(team, reduction, static_cast<const AnyArray&>(x), options));
}

template <class T>
Total<T> dot(const Team& team, const Array<T>& x, const Array<T>& y, const CallOptions& options = {}) {
  return std::get<Total<T>>(
      dot(team, static_cast<const AnyArray&>(x), static_cast<const AnyArray&>(y), options));
}

}  // namespace polykern
