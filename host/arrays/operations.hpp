#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/core/dtype.hpp"

namespace polykern::arrays {

/// Kinds of type, as bits.
enum Kinds : unsigned {
  kBoolean = 1,
  kSigned = 2,
  kUnsigned = 4,
  kReal = 8,
  kComplex = 16,
  kHalf = 32,  ///< For a row that f16 takes in place of that for reals.
  kIntegers = kSigned | kUnsigned,
  kNumbers = kIntegers | kReal | kComplex,
  kOrdered = kBoolean | kIntegers | kReal
};

/// The type in which an element is computed: booleans and narrow integers in i32, and f16 in f32.
constexpr DType register_type(DType type) {
  return type <= DType::u16 || type == DType::boolean ? DType::i32 : type == DType::f16 ? DType::f32 : type;
}

/// The kind of row that computes a type.
constexpr Kinds kind_of(DType type) {
  if (type == DType::boolean) return kBoolean;
  if (core::is_integer(type)) return core::is_signed_integer(register_type(type)) ? kSigned : kUnsigned;
  return core::is_complex(type) ? kComplex : kReal;
}

/// A result's type, given that of the operands.
enum class Gives : std::uint8_t { same, boolean, part, complex };

constexpr DType type_given(Gives gives, DType operands) {
  if (gives == Gives::complex) return operands == DType::f64 ? DType::c128 : DType::c64;
  return gives == Gives::boolean ? DType::boolean : gives == Gives::part ? core::part_of(operands) : operands;
}

/// A row of operations.inc.
struct Operation {
  std::string_view name;
  unsigned operands;
  unsigned kinds;
  Gives gives;
  std::string_view body;
  std::string_view built_in{};  ///< In place of a body.
  /// Whether it is more than one plain expression, and so slow to compile many times.
  bool is_costly =
      !body.empty() && (body.find(';') + 1 != body.size() || body.find("Z(") != body.npos || name == "pow");

  constexpr bool takes(DType type) const {
    return (kinds & (kind_of(type) | (type == DType::f16 ? kHalf : 0U))) != 0;
  }
};

inline constexpr Operation kOperations[] = {
#define OPERATION(name, operands, kinds, gives, ...) {#name, operands, kinds, Gives::gives, #__VA_ARGS__},
#define BUILT_IN(name, operands, function) {#name, operands, kReal, Gives::same, {}, #function},
#define VECTORIZED(name, ...) BUILT_IN(name, 1, name)
#include "host/arrays/operations.inc"
#undef OPERATION
#undef BUILT_IN
#undef VECTORIZED
};

/// The index of the row for operands of that type; past the end if there is none.
constexpr std::uint16_t operation_row(std::string_view name, DType type) {
  std::uint16_t row = 0;
  while (row < std::size(kOperations) && (kOperations[row].name != name || !kOperations[row].takes(type)))
    ++row;
  return row;
}

}  // namespace polykern::arrays
