#pragma once

#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <tuple>

#include "host/arrays/cpu/complex.hpp"
#include "host/arrays/operations.hpp"

// What each step of a program does to one element, in plain C++. Branches are written as choices between
// values, so that a loop over elements becomes vectors.
namespace polykern::arrays::definition {

using std::atan2, std::ceil, std::copysign, std::cos, std::cosh, std::exp, std::fabs, std::floor, std::fmax,
    std::fmod, std::hypot, std::ilogb, std::isfinite, std::isinf, std::isnan, std::ldexp, std::log,
    std::log10, std::nextafter, std::rint, std::sin, std::sinh, std::sqrt, std::trunc;

// These have complex versions in complex.hpp, which must be named in full to be chosen over the library's.
using std::expm1, std::log1p, std::log2;
template <std::floating_point R>
R pow(R a, R b) {
  return std::pow(a, b);
}
#define POLYKERN_OF_REALS(name)    \
  template <std::floating_point R> \
  R name(R a) {                    \
    return std::name(a);           \
  }
POLYKERN_OF_REALS(acos)
POLYKERN_OF_REALS(acosh)
POLYKERN_OF_REALS(asin)
POLYKERN_OF_REALS(asinh)
POLYKERN_OF_REALS(atan)
POLYKERN_OF_REALS(atanh)
POLYKERN_OF_REALS(tan)
POLYKERN_OF_REALS(tanh)
#undef POLYKERN_OF_REALS

/// In the order of DType, with f16 as its bits and a boolean as a byte.
using StoredTypes = std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                               std::uint32_t, std::int64_t, std::uint64_t, std::uint16_t, float, double,
                               std::complex<float>, std::complex<double>, std::byte, std::uint8_t>;
constexpr std::size_t kTypeCount = std::tuple_size_v<StoredTypes>;
template <DType kType>
using Stored = std::tuple_element_t<static_cast<std::size_t>(kType), StoredTypes>;
template <DType kType>
using Value = Stored<register_type(kType)>;

template <class T>
constexpr T kGreatest = std::numeric_limits<T>::max();
template <class T>
constexpr T kLeastNormal = std::numeric_limits<T>::min();

using ushort = std::uint16_t;
using uint = std::uint32_t;
inline uint as_uint(float value) { return std::bit_cast<uint>(value); }
inline float as_float(uint bits) { return std::bit_cast<float>(bits); }
#define INLINE inline
#include "kernels_cl/arrays/halves.h"
#undef INLINE

template <DType kType>
Value<kType> widened(Stored<kType> stored) {
  if constexpr (kType == DType::f16) return float_of_half(stored);
  if constexpr (kType == DType::boolean) return stored != 0;
  return stored;
}

template <DType kType>
Stored<kType> narrowed(Value<kType> value) {
  if constexpr (kType == DType::f16) {
    return half_of_float(value);
  } else {
    return static_cast<Stored<kType>>(value);
  }
}

/// host/arrays/device/source.cpp has the same rules.
template <DType kTo, class From>
Value<kTo> cast(From a) {
  using To = Stored<kTo>;
  if constexpr (kTo == DType::boolean) {
    return a != From{0};
  } else if constexpr (core::is_complex(kTo) && !core::is_complex(dtype_of<From>)) {
    return To(static_cast<typename To::value_type>(a));
  } else if constexpr (kTo == DType::f16) {
    return float_of_half(std::is_same_v<From, double> ? Half(static_cast<double>(a)).bits
                                                      : half_of_float(static_cast<float>(a)));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr To kLeast = std::numeric_limits<To>::min();
    const bool is_inside = a > static_cast<From>(kLeast) && a < static_cast<From>(kGreatest<To>);
    const auto truncated = static_cast<Value<kTo>>(is_inside ? a : 0);
    return is_inside || isnan(a) ? truncated : a > 0 ? kGreatest<To> : kLeast;
  } else {
    return static_cast<To>(a);
  }
}

#define RE(z) (z).real()
#define IM(z) (z).imag()
#define COMPLEX_OF(x, y) Out(x, y)
#define BITS (8 * sizeof(T))
#define Z(function) definition::function
#define OPERATION(name, operands, kinds, gives, ...)                                               \
  template <>                                                                                      \
  struct Body<__COUNTER__ - kFirstCount> {                                                         \
    template <class Out, class T>                                                                  \
    static Out of([[maybe_unused]] T a, [[maybe_unused]] T b) {                                    \
      using U [[maybe_unused]] = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>; \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  };
#define BUILT_IN(name, operands, function) \
  OPERATION(name, operands, kReal, same, return function OPERANDS_##operands;)
#define OPERANDS_1 (a)
#define OPERANDS_2 (a, b)
#define VECTORIZED(name, ...) BUILT_IN(name, 1, name)
/// That of a row of operations.inc.
template <std::size_t kRow>
struct Body;
constexpr std::size_t kFirstCount = __COUNTER__ + 1;
#include "host/arrays/operations.inc"
#undef RE
#undef IM
#undef COMPLEX_OF
#undef BITS
#undef Z
#undef OPERATION
#undef BUILT_IN
#undef OPERANDS_1
#undef OPERANDS_2
#undef VECTORIZED

}  // namespace polykern::arrays::definition
