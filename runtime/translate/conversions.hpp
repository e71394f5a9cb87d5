#pragma once

#include "runtime/translate/expression.hpp"

// C's conversions, spelled out, so that C++'s own rules never apply.
namespace polykern::translate {

/// An expression as an operand: an lvalue is read, and an array becomes a pointer.
Expression value_of(Expression expression);

/// C++ can neither copy a volatile class nor reach what is misaligned, so the prelude moves those word by
/// word. For such an lvalue, a pointer to its words.
std::optional<Expression> words_of(const Expression& lvalue);

/// As by assignment or a cast, which differ only in what a compiler warns of.
Expression converted(Expression expression, const Type& type);

/// For an operator, a built-in or a literal. Unlike a cast, it makes lanes of 1 from a true bool.
Expression operand_as(Expression expression, const Type& type);

/// For `if`, `!` and the like: its text is one that C++ converts to bool.
Expression condition_of(Expression expression);

/// Narrow integers become ints. Vectors stay as they are.
Type promoted(const Type& type);
/// The usual arithmetic conversions, with a scalar widened to a vector.
Type common_type(const Type& a, const Type& b);

/// as_type.
Expression with_bits_as(Expression expression, const Type& type);

}  // namespace polykern::translate
