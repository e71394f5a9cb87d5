#pragma once

#include <initializer_list>

#include "runtime/translate/type.hpp"

namespace polykern::translate {

/// A family of overloads of a built-in function, one for each element type and vector length.
///
/// Its signature has a letter for the result, then one for each parameter. Those after `?` may be left out.
///
///   T  the scalar or vector itself     t  its element               X  `result`
///   S  signed lanes of T's size        U  unsigned ones             W  integers twice as wide
///   I  int lanes                       B  int, or S for a vector
///   P  a pointer to T                  p  to its element            J  to I
///   h  a pointer to half               x  any pointer
///   R  elements of T, as many as the last argument has              M  that many lanes of U
///   v  void   b  bool   i  int   u  uint   z  size_t   q  uint4
struct Builtin {
  /// How a call is written, for a scalar `f<T>(x)`.
  enum class Form : std::uint8_t {
    lanewise,       ///< The prelude's function takes one lane.
    test,           ///< The same, and true is -1 in a vector.
    second_result,  ///< The same, and its last argument points to another result.
    whole,          ///< It takes the vector.
    effect,         ///< The same, and it has side effects.
    item            ///< The same, and it takes the work-item first.
  };
  enum class Part : std::uint8_t { core, collectives };

  std::string_view signature;
  std::span<const DType> elements;  ///< Empty if it has no T. In an ambiguous call the first is preferred.
  Form form;
  std::string function{};            ///< In the prelude.
  std::string template_arguments{};  ///< After T.
  int lanes = 0;                     ///< 0 for those of the arguments.
  Type result{};
  Part part = Part::core;
};

/// The families of that name. Image functions, printf and as_type have none, and code of their own.
std::vector<Builtin> builtins_named(const std::string& name);

}  // namespace polykern::translate
