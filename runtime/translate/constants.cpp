#include "runtime/translate/constants.hpp"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "runtime/core/text.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::translate {
namespace {

int bits_in(const Type& type) { return 8 * static_cast<int>(size_of(type.element)); }

std::int64_t wrapped(std::uint64_t bits, const Type& type) {
  const int spare = 64 - bits_in(type);
  return type.is_signed() ? static_cast<std::int64_t>(bits << spare) >> spare
                          : static_cast<std::int64_t>(bits << spare >> spare);
}

// Out of range it is undefined, and GPUs saturate.
std::int64_t truncated(double real, const Type& type) {
  const int width = std::max(bits_in(type), 32);
  const bool is_signed = type.is_signed() || bits_in(type) < 32;
  const int magnitude = width - (is_signed ? 1 : 0);
  const std::uint64_t highest = UINT64_MAX >> (64 - magnitude);
  if (std::isnan(real)) return 0;
  if (real >= std::ldexp(1.0, magnitude)) return static_cast<std::int64_t>(highest);
  if (real >= 0) return static_cast<std::int64_t>(static_cast<std::uint64_t>(real));
  return is_signed ? static_cast<std::int64_t>(std::max(real, -std::ldexp(1.0, magnitude))) : 0;
}

template <class Number>
double rounded(Number number, DType element) {
  if (element == DType::f16) return static_cast<float>(Half(static_cast<double>(number)));
  if (element == DType::f64) return static_cast<double>(number);
  constexpr double kOverflow = 0x1.ffffffp127;
  const auto wide = static_cast<double>(number);
  return std::abs(wide) >= kOverflow ? std::copysign(HUGE_VAL, wide) : static_cast<float>(number);
}

std::string real_text(double value, const Type& type) {
  if (type.element == DType::f16) return fmt::format("cl::half(cl::Bits{{{:#x}}})", Half(value).bits);
  const std::string sign = std::signbit(value) ? "-" : "";
  const double size = std::abs(value);
  if (!std::isfinite(value))
    return fmt::format("{}cl::{}<{}>", sign, std::isnan(value) ? "not_a_number" : "infinity", spelled(type));
  const bool is_float = type.element == DType::f32;
  std::string digits = is_float ? fmt::format("{}", static_cast<float>(size)) : fmt::format("{}", size);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return sign + digits + (is_float ? "f" : "");
}

std::string integer_text(std::int64_t value, const Type& type) {
  if (type.is(Type::Kind::boolean)) return value != 0 ? "true" : "false";
  if (bits_in(type) < 32) return fmt::format("{}({})", spelled(type), value);
  const std::string_view width = bits_in(type) == 64 ? "LL" : "";
  if (!type.is_signed()) return fmt::format("{}U{}", static_cast<std::uint64_t>(value), width);
  const bool is_lowest = value == wrapped(std::uint64_t{1} << (bits_in(type) - 1), type);
  return is_lowest ? fmt::format("({}{} - 1)", value + 1, width) : fmt::format("{}{}", value, width);
}

[[noreturn]] void reject_number(std::string_view text) {
  throw Mistake(fmt::format("'{}' is not a number", text));
}

template <class Real>
double parsed_real(std::string_view digits, bool is_hex, std::string_view whole) {
  Real value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value,
                                            is_hex ? std::chars_format::hex : std::chars_format::general);
  if (end != digits.data() + digits.size() || digits.empty()) reject_number(whole);
  if (error != std::errc::result_out_of_range) return value;
  // Some libraries count denormals as out of range.
  if constexpr (sizeof(Real) < sizeof(long double)) return parsed_real<long double>(digits, is_hex, whole);
  return core::contains(digits, "-") ? 0 : HUGE_VAL;
}

Expression real_literal(std::string_view text, bool is_hex, bool single_precision) {
  const std::string_view digits = text.substr(is_hex ? 2 : 0);
  const char suffix =
      std::string_view("fhl").find(text.back()) == std::string_view::npos ? '\0' : text.back();
  const std::string_view number = digits.substr(0, digits.size() - (suffix == '\0' ? 0 : 1));
  if (suffix == 'f' || (suffix == '\0' && single_precision))
    return constant_of(number_type(DType::f32), parsed_real<float>(number, is_hex, text));
  return constant_of(number_type(suffix == 'h' ? DType::f16 : DType::f64),
                     parsed_real<double>(number, is_hex, text));
}

Expression integer_literal(std::string_view text) {
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text.starts_with('0') ? 8 : 10;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0),
                                            text.data() + text.size(), value, base);
  const std::string_view suffix(end, text.data() + text.size());
  if (error == std::errc::result_out_of_range) throw Mistake(fmt::format("{} does not fit in 64 bits", text));
  if (error != std::errc() || suffix.size() > 3 || suffix.find_first_not_of("ul") != std::string_view::npos)
    reject_number(text);
  const bool is_unsigned = core::contains(suffix, "u");
  const bool is_long = core::contains(suffix, "l");
  DType element = is_unsigned || value > INT64_MAX ? DType::u64 : DType::i64;
  if (!is_long && value <= UINT32_MAX && (is_unsigned || base != 10)) element = DType::u32;
  if (!is_long && value <= INT32_MAX && !is_unsigned) element = DType::i32;
  return constant_of(number_type(element), static_cast<std::int64_t>(value));
}

template <class Number>
std::optional<bool> compared(std::string_view op, Number a, Number b) {
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "<") return a < b;
  if (op == ">") return a > b;
  if (op == "<=") return a <= b;
  if (op == ">=") return a >= b;
  return {};
}

double real_result(std::string_view op, double a, double b) {
  const double result = op == "+" ? a + b : op == "-" ? a - b : op == "*" ? a * b : a / b;
  return std::isnan(result) ? std::numeric_limits<double>::quiet_NaN() : result;
}

std::optional<std::uint64_t> integer_result(std::string_view op, std::int64_t a, std::int64_t b,
                                            bool is_signed) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  if (op == "+") return x + y;
  if (op == "-") return x - y;
  if (op == "*") return x * y;
  if (op == "&") return x & y;
  if (op == "|") return x | y;
  if (op == "^") return x ^ y;
  if (op == "<<") return x << y;
  if (op == ">>") return is_signed ? static_cast<std::uint64_t>(a >> b) : x >> y;
  if (b == 0) return {};
  if (!is_signed) return op == "/" ? x / y : x % y;
  if (b == -1) return op == "/" ? -x : 0;
  return op == "/" ? a / b : a % b;
}

}  // namespace

bool is_true(const Constant& value) {
  return std::visit([](auto number) { return number != 0; }, value);
}

Expression constant_of(const Type& type, Constant value, bool is_unsigned) {
  Expression constant{unqualified(type), {}};
  const double* real = std::get_if<double>(&value);
  if (type.is_real()) {
    const double number =
        real != nullptr ? rounded(*real, type.element)
        : is_unsigned   ? rounded(static_cast<std::uint64_t>(std::get<std::int64_t>(value)), type.element)
                        : rounded(std::get<std::int64_t>(value), type.element);
    constant.value = number;
    constant.text = real_text(number, constant.type);
  } else {
    const std::int64_t number =
        type.is(Type::Kind::boolean)
            ? static_cast<std::int64_t>(is_true(value))
            : wrapped(real != nullptr ? truncated(*real, type) : std::get<std::int64_t>(value), type);
    constant.value = number;
    constant.text = integer_text(number, constant.type);
  }
  if (constant.text.starts_with('-')) constant.precedence = Precedence::unary;
  return constant;
}

Expression number_literal(std::string_view text, bool single_precision) {
  const std::string lower = core::lower_case(text);
  const bool is_hex = lower.starts_with("0x");
  if (lower.find_first_of(is_hex ? "p" : ".e") != std::string::npos)
    return real_literal(lower, is_hex, single_precision);
  return integer_literal(lower);
}

Expression character_literal(std::string_view text) {
  const std::string characters = source::string_value(text);
  if (characters.empty()) throw Mistake("this character constant is empty");
  if (characters.size() == 1) return int_constant(static_cast<signed char>(characters[0]));
  std::uint32_t packed = 0;
  for (const char letter : characters) packed = packed << 8 | static_cast<unsigned char>(letter);
  return int_constant(packed);
}

Expression string_literal(std::string characters) {
  const Type letter = qualified(number_type(DType::i8), {.space = Space::constant});
  return {.type = derived_type(Type::Kind::array, letter, characters.size() + 1),
          .text = "(const cl::schar *)" + source::string_literal(characters),
          .precedence = Precedence::unary,
          .characters = std::move(characters)};
}

std::optional<Expression> folded(std::string_view op, const Expression& a, const Expression& b) {
  if (!a.value || !b.value) return {};
  if (a.type.is_real()) {
    const double x = std::get<double>(*a.value);
    const double y = std::get<double>(*b.value);
    const std::optional<bool> truth = compared(op, x, y);
    return truth ? int_constant(*truth ? 1 : 0) : constant_of(a.type, real_result(op, x, y));
  }
  const std::int64_t x = std::get<std::int64_t>(*a.value);
  const std::int64_t y = std::get<std::int64_t>(*b.value);
  if (const std::optional<bool> truth =
          a.type.is_signed() ? compared(op, x, y) : compared<std::uint64_t>(op, x, y))
    return int_constant(*truth ? 1 : 0);
  const std::optional<std::uint64_t> bits = integer_result(op, x, y, a.type.is_signed());
  if (!bits) return {};
  return constant_of(a.type, static_cast<std::int64_t>(*bits));
}

std::optional<Expression> reinterpreted(const Expression& constant, const Type& type) {
  if (!constant.value || type.is_vector() || constant.type.element == DType::f16 ||
      type.element == DType::f16)
    return {};
  std::int64_t bits = constant.integer().value_or(0);
  if (const double* real = std::get_if<double>(&*constant.value)) {
    if (std::isnan(*real)) return {};
    bits = bits_in(type) == 64 ? std::bit_cast<std::int64_t>(*real)
                               : std::bit_cast<std::int32_t>(static_cast<float>(*real));
  }
  if (type.is_integer()) return constant_of(type, bits);
  const double real = bits_in(type) == 64 ? std::bit_cast<double>(bits)
                                          : std::bit_cast<float>(static_cast<std::int32_t>(bits));
  return std::isnan(real) ? std::nullopt : std::optional(constant_of(type, real));
}

}  // namespace polykern::translate
