#pragma once

#include <algorithm>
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
  int lanes_in_text = 0;                    ///< How many that vector has.
  std::vector<Expression> factors{};        ///< Of a real product, which an addition may fuse.

  std::optional<std::int64_t> integer() const {
    return value && type.is_integer() ? std::optional(std::get<std::int64_t>(*value)) : std::nullopt;
  }
  /// Its text, in brackets unless it binds at least this tightly.
  std::string operand(Precedence needed) const { return precedence < needed ? '(' + text + ')' : text; }
};
using Expressions = std::vector<Expression>;

/// What `combine` makes of the operands, with their effects in order. Neither language promises one, but
/// OpenCL compilers go from left to right, kernels rely on it, and g++ goes the other way.
template <class Combine>
Expression in_order(const Expressions& operands, Combine combine) {
  auto effects = std::ranges::count(operands, true, &Expression::has_effects);
  if (effects < 2) return combine(operands);
  Expressions named = operands;
  std::string earlier;
  for (Expression& operand : named) {
    if (!operand.has_effects || --effects == 0 || operand.is_lvalue) continue;
    const std::string name = "operand_cl" + std::to_string(effects);
    earlier += "auto " + name + " = " + operand.operand(Precedence::assignment) + "; ";
    operand = {operand.type, name};
  }
  const Expression result = combine(named);
  return {result.type, "(CL_LAMBDA() { " + earlier + "return " + result.text + "; })()", Precedence::postfix,
          true};
}

/// The operands between commas, and whether any has effects.
inline Expression listed(const Expressions& operands) {
  Expression list;
  for (const Expression& operand : operands) {
    list.text += (list.text.empty() ? "" : ", ") + operand.operand(Precedence::assignment);
    list.has_effects |= operand.has_effects;
  }
  return list;
}

/// A call of a function of the prelude or the program, with arguments that are converted already.
inline Expression call_of(Type result, const std::string& function, const Expressions& arguments,
                          std::string_view first_argument = {}) {
  return in_order(arguments, [&](const Expressions& ordered) {
    const Expression list = listed(ordered);
    const char* comma = first_argument.empty() || list.text.empty() ? "" : ", ";
    return Expression{std::move(result),
                      function + '(' + std::string(first_argument) + comma + list.text + ')',
                      Precedence::postfix, list.has_effects};
  });
}

/// The parameter through which every function learns its place in the range.
constexpr std::string_view kItem = "item_cl0";

}  // namespace polykern::translate
