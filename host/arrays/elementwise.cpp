#include <fmt/core.h>

#include <cmath>

#include "host/arrays/node.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace arrays {
namespace {

// The type that an operation's operands are converted to. `rows` are all those of its name.
DType operand_type(std::span<const Operation> rows, std::span<const Expression> operands) {
  unsigned kinds = 0;
  for (const Operation& row : rows) kinds |= row.kinds;
  if (kinds == kBoolean) return DType::boolean;
  const DType type = common_type(operands);
  if ((kinds & kind_of(type)) != 0) return type;
  if (core::is_integer(type) && (kinds & kReal) != 0) return DType::f64;
  throw TypeError(fmt::format("{} is not defined for {}{}", rows[0].name, name_of(type),
                              type == DType::boolean ? ": convert it to a number first" : ""));
}

// Integers compare with any integer, such as a u8 with 300. One out of their range is past all of them.
std::optional<Expression> comparison_out_of_range(std::string_view name, std::span<const Expression> operands,
                                                  DType type) {
  for (std::size_t side = 0; side < 2 && core::is_integer(type); ++side) {
    const std::optional<Number>& number = operands[side].node()->number;
    if (!number || holds(type, *number)) continue;
    std::array<Expression, 2> stand_ins{full(operands[1 - side].shape(), 0),
                                        full({}, number->value.real() < 0 ? -1 : 1)};
    if (side == 0) std::swap(stand_ins[0], stand_ins[1]);
    return elementwise(name, stand_ins);
  }
  return std::nullopt;
}

// For integers, the nearest of their own type that is within the bound, so that none passes through a real.
Expression bound_for(const Expression& bound, DType type, bool is_least) {
  if (!core::is_integer(type)) return bound;
  const std::optional<Number>& number = bound.node()->number;
  if (!number)
    return core::is_real(bound.dtype()) ? astype(is_least ? ceil(bound) : floor(bound), type) : bound;
  if (holds(type, *number) || number->kind == Number::Kind::complex) return bound;
  const double whole = is_least ? std::ceil(number->value.real()) : std::floor(number->value.real());
  if (std::isnan(whole)) throw InputError(fmt::format("{} cannot be clipped to NaN", name_of(type)));
  const bool is_signed = core::is_signed_integer(type);
  const int digits = 8 * static_cast<int>(size_of(type)) - (is_signed ? 1 : 0);
  if (whole >= std::ldexp(1, digits)) return UINT64_MAX >> (64 - digits);
  return scalar(std::max(whole, is_signed ? -std::ldexp(1, digits) : 0), type);
}

Expression triangle(const Expression& x, std::string_view comparison, std::int64_t diagonal) {
  const std::size_t rank = x.shape().size();
  if (rank < 2) throw InputError("a triangle needs a matrix, not the shape " + core::describe(x.shape()));
  const Expression above = positions({x.shape()[rank - 2], x.shape()[rank - 1]}, {.strides = {1, -1}});
  return where(elementwise(comparison, {above, diagonal}), x, false);
}

}  // namespace

Expression reinterpreted(const Expression& x, DType type) {
  return make_elementwise({.kind = Kind::reinterpret, .type = type, .operands = {x}});
}

}  // namespace arrays

Expression elementwise(std::string_view name, std::span<const Expression> operands) {
  using namespace arrays;
  const Operation* const first = std::ranges::find(kOperations, name, &Operation::name);
  if (first == std::end(kOperations))
    throw InputError(fmt::format("there is no elementwise function \"{}\"", name));
  if (operands.size() != first->operands)
    throw InputError(fmt::format("{} takes {}, not {}", name,
                                 first->operands == 1 ? "one operand" : "two operands", operands.size()));
  const std::span rows(first, std::find_if(first, std::end(kOperations),
                                           [&](const Operation& row) { return row.name != name; }));
  const DType type = operand_type(rows, operands);
  if (first->gives == Gives::boolean && operands.size() == 2) {
    if (const auto constant = comparison_out_of_range(name, operands, type)) return *constant;
  }
  const Operation& row = *std::ranges::find_if(rows, [&](const Operation& one) { return one.takes(type); });
  Node node{.kind = Kind::operation,
            .type = type_given(row.gives, type),
            .row = static_cast<std::uint16_t>(&row - kOperations)};
  node.operands.reserve(operands.size());
  for (const Expression& operand : operands) node.operands.push_back(astype(operand, type));
  return make_elementwise(std::move(node));
}

Expression astype(const Expression& x, DType type) {
  using namespace arrays;
  const std::optional<Number>& number = x.node()->number;
  if (number && (number->kind != Number::Kind::real || !core::is_integer(type))) return scalar(*number, type);
  if (x.dtype() == type) return x;
  if (type == DType::opaque) throw TypeError("an expression needs a number type, not opaque");
  if (core::is_complex(x.dtype()) && !core::is_complex(type) && type != DType::boolean) {
    throw TypeError(fmt::format("{} as {} would lose the imaginary part: take real() or abs() first",
                                name_of(x.dtype()), name_of(type)));
  }
  return make_elementwise({.kind = Kind::cast, .type = type, .operands = {x}});
}

Expression where(const Expression& condition, const Expression& if_true, const Expression& if_false) {
  const DType type = arrays::common_type(std::array{if_true, if_false});
  return arrays::make_elementwise(
      {.kind = arrays::Kind::where,
       .type = type,
       .operands = {astype(condition, DType::boolean), astype(if_true, type), astype(if_false, type)}});
}

Expression clip(const Expression& x, const std::optional<Expression>& least,
                const std::optional<Expression>& greatest) {
  const Expression raised = least ? maximum(x, arrays::bound_for(*least, x.dtype(), true)) : x;
  return astype(greatest ? minimum(raised, arrays::bound_for(*greatest, x.dtype(), false)) : raised,
                x.dtype());
}

Expression tril(const Expression& x, std::int64_t diagonal) {
  return arrays::triangle(x, "less_equal", diagonal);
}
Expression triu(const Expression& x, std::int64_t diagonal) {
  return arrays::triangle(x, "greater_equal", diagonal);
}

}  // namespace polykern
