// Promotion, and the types that numbers take.
#include <fmt/core.h>

#include <cstring>

#include "host/arrays/node.hpp"
#include "host/io/formats.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace arrays {
namespace {

DType default_type(const Number& number) {
  constexpr std::array kTypes{DType::boolean, DType::i64, DType::f64, DType::c128};
  const bool needs_all_bits = number.value.real() > 0 && static_cast<std::int64_t>(number.bits) < 0;
  if (number.is_single) return number.kind == Number::Kind::real ? DType::f32 : DType::c64;
  return needs_all_bits ? DType::u64 : kTypes.at(static_cast<std::size_t>(number.kind));
}

std::uint64_t integer_bits(const Number& number, DType type) {
  if (holds(type, number)) return number.bits;
  const double value = number.value.real();
  if (number.kind == Number::Kind::real && value >= -0x1p63 && value < 0x1p64) {
    const Number whole =
        value < 0 ? Number(static_cast<std::int64_t>(value)) : Number(static_cast<std::uint64_t>(value));
    if (holds(type, whole)) return whole.bits;
  }
  const std::string text = number.kind == Number::Kind::real ? fmt::format("{}", value)
                           : value < 0 ? std::to_string(static_cast<std::int64_t>(number.bits))
                                       : std::to_string(number.bits);
  throw OverflowError(
      fmt::format("{} does not fit in {}: convert the array to a wider type", text, name_of(type)));
}

std::array<std::uint64_t, 2> register_bits(const Number& number, DType type) {
  std::array<std::uint64_t, 2> bits{};
  const auto put = [&](auto value) { std::memcpy(bits.data(), &value, sizeof value); };
  if (type == DType::boolean) {
    put(std::int32_t{number.value != 0.0});
  } else if (number.kind == Number::Kind::complex && !core::is_complex(type)) {
    throw TypeError(fmt::format("a complex number does not fit in {}", name_of(type)));
  } else if (core::is_integer(type)) {
    bits[0] = integer_bits(number, type);
  } else if (core::part_of(type) == DType::f64) {
    put(number.value);
  } else {
    const os::DefaultFloatMode mode;
    put(type == DType::f16 ? static_cast<float>(Half(number.value.real()))
                           : std::complex<float>(number.value));
  }
  return bits;
}

}  // namespace

bool holds(DType type, const Number& number) {
  if (number.kind > Number::Kind::integer) return false;
  const std::size_t value_bits = 8 * size_of(type) - (core::is_signed_integer(type) ? 1 : 0);
  if (number.value.real() < 0) return core::is_signed_integer(type) && ~number.bits >> value_bits == 0;
  return value_bits == 64 || number.bits >> value_bits == 0;
}

Expression scalar(const Number& number, DType type) {
  if (type == DType::opaque) throw TypeError("an expression needs a number type, not opaque");
  return make({.kind = Kind::scalar, .type = type, .bits = register_bits(number, type)});
}

DType type_beside(const Expression& x, DType other) {
  const std::optional<Number>& number = x.node()->number;
  if (!number) return x.dtype();
  const Kinds kind = kind_of(other);
  if (number->kind == Number::Kind::complex && kind == kReal) return type_given(Gives::complex, other);
  const Number::Kind widest = kind == kBoolean   ? Number::Kind::boolean
                              : kind == kReal    ? Number::Kind::real
                              : kind == kComplex ? Number::Kind::complex
                                                 : Number::Kind::integer;
  return number->kind <= widest ? other : x.dtype();
}

DType common_type(std::span<const Expression> operands) {
  std::optional<DType> type;
  for (const Expression& x : operands) {
    if (!x.node()->number) type = type ? result_type(*type, x.dtype()) : x.dtype();
  }
  if (!type && !operands.empty()) {
    const auto breadth = [](const Expression& x) {
      return std::pair(x.node()->number.value().kind, x.dtype());
    };
    type = std::ranges::max_element(operands, {}, breadth)->dtype();
  }
  for (const Expression& x : operands) {
    if (x.node()->number) type = result_type(*type, type_beside(x, *type));
  }
  return type.value_or(DType::f64);
}

}  // namespace arrays

Expression::Expression(const Number& number)
    : Expression(arrays::make({.kind = arrays::Kind::scalar,
                               .type = arrays::default_type(number),
                               .bits = arrays::register_bits(number, arrays::default_type(number)),
                               .number = number})) {}

DType result_type(DType first, DType second) {
  if (first == second && first != DType::opaque) return first;
  const DType type = io::promote(first, second);
  if (core::is_integer(first) && core::is_integer(second) && !core::is_integer(type)) {
    throw TypeError(
        fmt::format("no type holds both {} and {}: convert one of them", name_of(first), name_of(second)));
  }
  return type;
}

}  // namespace polykern
