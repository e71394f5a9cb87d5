#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <polykern/export.hpp>
#include <string_view>
#include <type_traits>

namespace polykern {

/// An IEEE 754 binary16 value, for storage. Convert to float for arithmetic.
struct POLYKERN_API Half {
  std::uint16_t bits;

  Half() = default;
  /// Rounds to nearest, ties to even.
  explicit Half(double value);
  explicit operator float() const;
};

/// The element type of an array. `opaque` is any other trivially copyable type, such as a struct. A
/// `boolean`, which comparisons give, is a byte that holds 0 or 1: a kernel or an Array may take it as u8.
enum class DType : std::uint8_t {
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  f32,
  f64,
  c64,
  c128,
  opaque,
  boolean
};

/// "f32", "c128" and so on.
POLYKERN_API std::string_view name_of(DType type);
POLYKERN_API std::optional<DType> dtype_named(std::string_view name);
/// Bytes in one element; 1 for `opaque`.
POLYKERN_API std::size_t size_of(DType type);

template <class T>
inline constexpr DType dtype_of = [] {
  if constexpr (std::is_integral_v<T>) {
    constexpr int width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return static_cast<DType>(2 * width + (std::is_unsigned_v<T> ? 1 : 0));
  }
  if (std::is_same_v<T, Half>) return DType::f16;
  if (std::is_same_v<T, float>) return DType::f32;
  if (std::is_same_v<T, double>) return DType::f64;
  if (std::is_same_v<T, std::complex<float>>) return DType::c64;
  if (std::is_same_v<T, std::complex<double>>) return DType::c128;
  return DType::opaque;
}();

}  // namespace polykern
