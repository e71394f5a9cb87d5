#pragma once

#include "runtime/translate/expression.hpp"

// Literals, and arithmetic on them. Array lengths and case labels need their values, and C++ rejects some
// constants that C takes, such as a float that overflows.
namespace polykern::translate {

/// The value converted to a scalar type. An integer is taken as signed unless `is_unsigned`.
Expression constant_of(const Type& type, Constant value, bool is_unsigned = false);
inline Expression int_constant(std::int64_t value) { return constant_of(int_type(), value); }

/// With `single_precision`, a real literal without a suffix is a float.
Expression number_literal(std::string_view text, bool single_precision);
Expression character_literal(std::string_view text);
Expression string_literal(std::string characters);

/// `a op b`, for constants of one type; nothing for a division by zero. A comparison gives an int.
std::optional<Expression> folded(std::string_view op, const Expression& a, const Expression& b);
/// as_type of a scalar constant; nothing if the result is not a number.
std::optional<Expression> reinterpreted(const Expression& constant, const Type& type);
bool is_true(const Constant& value);

}  // namespace polykern::translate
