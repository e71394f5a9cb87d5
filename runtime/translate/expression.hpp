#pragma once

#include <variant>

#include "runtime/translate/type.hpp"

namespace polykern::translate {

/// An integer, sign- or zero-extended as its type has it, or a real number that its type holds exactly.
using Constant = std::variant<std::int64_t, double>;

/// How tightly an expression's outermost operator binds.
enum class Precedence : std::uint8_t {
  comma,
  assignment,
  conditional,
  logical_or,
  logical_and,
  bit_or,
  bit_xor,
  bit_and,
  equality,
  relational,
  shift,
  additive,
  multiplicative,
  unary,
  postfix
};

/// An expression of OpenCL C: its type, and C++ that has the same meaning.
struct Expression {
  Type type;
  std::string text;
  Precedence precedence = Precedence::postfix;
  bool has_effects = false;  ///< If not, its text may be repeated.
  bool is_lvalue = false;
  std::optional<Constant> value{};
  std::optional<std::string> characters{};  ///< Of a string literal.
  std::vector<int> lanes{};                 ///< If any, it is these lanes of the vector in `text`.
  std::vector<Expression> factors{};        ///< Of a real product, which an addition may fuse.

  std::optional<std::int64_t> integer() const {
    return value && type.is_integer() ? std::optional(std::get<std::int64_t>(*value)) : std::nullopt;
  }
  /// Its text, in brackets unless it binds at least this tightly.
  std::string operand(Precedence needed) const { return precedence < needed ? '(' + text + ')' : text; }
};
using Expressions = std::vector<Expression>;

/// A call of a function of the prelude or the program, with arguments that are converted already.
inline Expression call_of(Type result, const std::string& function, const Expressions& arguments,
                          std::string_view first_argument = {}) {
  Expression call{std::move(result), function + '(' + std::string(first_argument)};
  for (const Expression& argument : arguments) {
    call.text += (call.text.ends_with('(') ? "" : ", ") + argument.operand(Precedence::assignment);
    call.has_effects |= argument.has_effects;
  }
  call.text += ')';
  return call;
}

/// The parameter through which every function learns its place in the range.
constexpr std::string_view kItem = "item_cl0";

}  // namespace polykern::translate
