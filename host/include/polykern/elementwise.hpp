#pragma once

#include <polykern/expression.hpp>

// Functions of each element of arrays that broadcast together. However many are nested, they are one kernel.
namespace polykern {

/// Any function below, or an operator, by its name in the array API standard, such as "greater_equal".
POLYKERN_API Expression elementwise(std::string_view name, std::span<const Expression> operands);
inline Expression elementwise(std::string_view name, std::initializer_list<Expression> operands) {
  return elementwise(name, std::span(operands));
}

/// Integers wrap round. A real becomes an integer by truncation, up to the type's limits, and NaN becomes 0.
POLYKERN_API Expression astype(const Expression& x, DType type);
/// A condition of any type is true where it is not zero.
POLYKERN_API Expression where(const Expression& condition, const Expression& if_true,
                              const Expression& if_false);
POLYKERN_API Expression clip(const Expression& x, const std::optional<Expression>& least,
                             const std::optional<Expression>& greatest);
/// Zeros above, or below, a diagonal of the last two axes.
POLYKERN_API Expression tril(const Expression& x, std::int64_t diagonal = 0);
POLYKERN_API Expression triu(const Expression& x, std::int64_t diagonal = 0);

/// Your own function of elements, in OpenCL C. It fuses with the rest of an expression.
class POLYKERN_API ElementwiseFunction {
 public:
  struct State;
  /// The function called `name` in the source, or else its last. It takes up to eight numbers and returns
  /// one, of built-in scalar types; float2 and double2 are complex. Throws InputError if it does not.
  explicit ElementwiseFunction(std::string_view source, std::string_view name = {});

  /// Each operand is converted to its parameter's type, as by `astype`.
  Expression apply(std::span<const Expression> operands) const;
  template <class... Operands>
  Expression operator()(const Operands&... operands) const {
    return apply(std::vector<Expression>{Expression(operands)...});
  }

 private:
  std::shared_ptr<const State> state_;
};

// clang-format off
#define POLYKERN_UNARY_AS(function, name) \
  inline Expression function(const Expression& x) { return elementwise(name, {x}); }
#define POLYKERN_BINARY_AS(function, name) \
  inline Expression function(const Expression& x, const Expression& y) { return elementwise(name, {x, y}); }
#define POLYKERN_UNARY(function) POLYKERN_UNARY_AS(function, #function)
#define POLYKERN_BINARY(function) POLYKERN_BINARY_AS(function, #function)

// `/` gives reals, and `%` has the sign of its divisor, as in Python. An integer over 0 is 0, and leaves 0.
POLYKERN_BINARY_AS(operator+, "add")              POLYKERN_BINARY_AS(operator-, "subtract")
POLYKERN_BINARY_AS(operator*, "multiply")         POLYKERN_BINARY_AS(operator/, "divide")
POLYKERN_BINARY_AS(operator%, "remainder")        POLYKERN_BINARY(floor_divide)
POLYKERN_UNARY_AS(operator-, "negative")          POLYKERN_UNARY_AS(operator+, "positive")
POLYKERN_BINARY_AS(operator==, "equal")           POLYKERN_BINARY_AS(operator!=, "not_equal")
POLYKERN_BINARY_AS(operator<, "less")             POLYKERN_BINARY_AS(operator<=, "less_equal")
POLYKERN_BINARY_AS(operator>, "greater")          POLYKERN_BINARY_AS(operator>=, "greater_equal")
POLYKERN_BINARY_AS(operator&, "bitwise_and")      POLYKERN_BINARY_AS(operator|, "bitwise_or")
POLYKERN_BINARY_AS(operator^, "bitwise_xor")      POLYKERN_UNARY_AS(operator~, "bitwise_invert")
POLYKERN_BINARY_AS(operator<<, "bitwise_left_shift")
POLYKERN_BINARY_AS(operator>>, "bitwise_right_shift")
POLYKERN_BINARY_AS(operator&&, "logical_and")     POLYKERN_BINARY_AS(operator||, "logical_or")
POLYKERN_UNARY_AS(operator!, "logical_not")       POLYKERN_BINARY(logical_xor)

POLYKERN_UNARY(abs)       POLYKERN_UNARY(sign)      POLYKERN_UNARY(signbit)     POLYKERN_BINARY(copysign)
POLYKERN_UNARY(ceil)      POLYKERN_UNARY(floor)     POLYKERN_UNARY(trunc)       POLYKERN_UNARY(round)
POLYKERN_UNARY(isfinite)  POLYKERN_UNARY(isinf)     POLYKERN_UNARY(isnan)       POLYKERN_BINARY(nextafter)
POLYKERN_BINARY(minimum)  POLYKERN_BINARY(maximum)  POLYKERN_BINARY(hypot)      POLYKERN_BINARY(pow)
POLYKERN_UNARY(square)    POLYKERN_UNARY(sqrt)      POLYKERN_UNARY(reciprocal)  POLYKERN_BINARY(logaddexp)
POLYKERN_UNARY(exp)       POLYKERN_UNARY(expm1)     POLYKERN_UNARY(log)         POLYKERN_UNARY(log1p)
POLYKERN_UNARY(log2)      POLYKERN_UNARY(log10)     POLYKERN_BINARY(atan2)
POLYKERN_UNARY(sin)       POLYKERN_UNARY(cos)       POLYKERN_UNARY(tan)
POLYKERN_UNARY(asin)      POLYKERN_UNARY(acos)      POLYKERN_UNARY(atan)
POLYKERN_UNARY(sinh)      POLYKERN_UNARY(cosh)      POLYKERN_UNARY(tanh)
POLYKERN_UNARY(asinh)     POLYKERN_UNARY(acosh)     POLYKERN_UNARY(atanh)
POLYKERN_UNARY(real)      POLYKERN_UNARY(imag)      POLYKERN_UNARY(conj)        POLYKERN_BINARY(make_complex)

#undef POLYKERN_UNARY_AS
#undef POLYKERN_BINARY_AS
#undef POLYKERN_UNARY
#undef POLYKERN_BINARY
// clang-format on

}  // namespace polykern
