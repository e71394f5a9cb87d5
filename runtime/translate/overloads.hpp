#pragma once

#include <span>

#include "runtime/translate/expression.hpp"

// Overload resolution as OpenCL compilers do it, for built-ins and `overloadable` functions alike.
namespace polykern::translate {

struct Overload {
  Type result;
  std::vector<Type> parameters;
};

/// The indices of the overloads that take the arguments and that no other takes better. More than one means
/// that the call is ambiguous. Of several with the same parameters, the first hides the rest.
std::vector<std::size_t> best_overloads(std::span<const Overload> overloads, const Expressions& arguments);

/// Throws Mistake, listing the arguments' types.
[[noreturn]] void reject_call(std::string_view function, const Expressions& arguments);

}  // namespace polykern::translate
