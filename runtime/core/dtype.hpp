#pragma once

#include <polykern/dtype.hpp>

namespace polykern::core {

constexpr bool is_integer(DType type) { return type <= DType::u64; }
constexpr bool is_signed_integer(DType type) {
  return type == DType::i8 || type == DType::i16 || type == DType::i32 || type == DType::i64;
}
constexpr bool is_real(DType type) { return type >= DType::f16 && type <= DType::f64; }
constexpr bool is_complex(DType type) { return type == DType::c64 || type == DType::c128; }
/// The type of a complex number's parts; any other type itself.
constexpr DType part_of(DType type) {
  return type == DType::c64 ? DType::f32 : type == DType::c128 ? DType::f64 : type;
}
/// The number type that holds it, for code to which a boolean is a byte.
constexpr DType stored_as(DType type) { return type == DType::boolean ? DType::u8 : type; }

}  // namespace polykern::core
