#pragma once

#include "runtime/translate/expression.hpp"

// OpenCL C's operators. With `may_fuse`, a product that is added in the same expression is not rounded first.
namespace polykern::translate {

/// Nothing unless it is a binary operator other than assignment and the comma.
std::optional<Precedence> precedence_of(std::string_view op);

/// + - ~ ! * &
Expression unary(std::string_view op, Expression operand);
Expression binary(std::string_view op, Expression left, Expression right, bool may_fuse = false);
Expression conditional(Expression condition, Expression yes, Expression no);
Expression sequenced(Expression first, Expression second);

/// `op` is empty for `=`, and "+" for `+=`.
Expression assignment(std::string_view op, Expression target, Expression source, bool may_fuse = false);
/// `op` is "+" for `++`.
Expression incremented(std::string_view op, Expression target, bool is_postfix);

}  // namespace polykern::translate
