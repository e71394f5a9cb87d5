#include "runtime/translate/conversions.hpp"

#include <fmt/format.h>

#include "runtime/translate/constants.hpp"

namespace polykern::translate {
namespace {

Expression cast_to(const Type& type, const Expression& operand) {
  return {type, fmt::format("({}){}", spelled(type), operand.operand(Precedence::unary)), Precedence::unary,
          operand.has_effects};
}

Expression splatted(Expression scalar, const Type& vector) {
  // A true bool sets every bit of a lane.
  if (scalar.type.is(Type::Kind::boolean))
    scalar = {int_type(), "-(int)" + scalar.operand(Precedence::unary), Precedence::unary,
              scalar.has_effects};
  return call_of(vector, fmt::format("cl::splat<{}>", spelled(vector)),
                 {converted(std::move(scalar), number_type(vector.element))});
}

bool is_whole_number(const Type& type) { return type.is_integer() && !type.is_vector(); }

}  // namespace

std::optional<Expression> words_of(const Expression& lvalue) {
  const Type& type = lvalue.type;
  if (!lvalue.is_lvalue || !(type.is_arithmetic() || type.is_pointer() || type.is(Type::Kind::record)))
    return {};
  const Type part = lvalue.lanes.empty() ? unqualified(type) : number_type(type.element);
  const bool is_misaligned =
      type.alignment != 0 && (!lvalue.lanes.empty() || type.alignment < alignment_of(part));
  if (!is_misaligned && !(type.qualifiers.is_volatile && type.is_class())) return {};
  const std::size_t bytes = std::min({alignment_of(type), alignment_of(part), sizeof(std::uint64_t)});
  const Type word =
      qualified(number_type(integer_of_size(bytes, false)), {.is_volatile = type.qualifiers.is_volatile});
  return cast_to(pointer_to(word),
                 {{}, '&' + lvalue.operand(Precedence::unary), Precedence::unary, lvalue.has_effects});
}

Expression value_of(Expression expression) {
  const Type type = unqualified(expression.type);
  if (type.is_array()) {
    expression.type = pointer_to(*expression.type.inner);
    expression.is_lvalue = false;
    return expression;
  }
  if (expression.is_lvalue && expression.value)
    return constant_of(type, *expression.value, !type.is_signed());
  const bool is_volatile = expression.is_lvalue && expression.type.qualifiers.is_volatile;
  const std::string lanes = fmt::format("{}", fmt::join(expression.lanes, ", "));
  if (const std::optional<Expression> words = words_of(expression)) {
    expression = call_of(
        type, fmt::format("cl::load<{}{}{}>", spelled(type), lanes.empty() ? "" : ", ", lanes), {*words});
  } else if (!lanes.empty()) {
    expression = call_of(type, fmt::format("cl::swizzle<{}>", lanes), {expression});
  }
  expression.type = type;
  expression.is_lvalue = false;
  expression.has_effects |= is_volatile;
  return expression;
}

Expression converted(Expression expression, const Type& type) {
  Expression value = value_of(std::move(expression));
  const Type& from = value.type;
  const Type to = unqualified(type);
  if (same(from, to)) {
    value.type = to;  // a pointer's target may have another alignment
    return value;
  }
  if (to.is(Type::Kind::none)) return cast_to(to, value);
  if (from.is(Type::Kind::foreign) || (from.is_arithmetic() && !from.is_vector())) {
    if (to.is_vector()) return splatted(std::move(value), to);
    if (to.is_arithmetic() && value.value) return constant_of(to, *value.value, !from.is_signed());
    if (from.is_real() && to.is(Type::Kind::number) && to.is_integer())
      return call_of(to, fmt::format("cl::target::truncated<{}, {}>", spelled(to), spelled(from)), {value});
    if (to.is_arithmetic()) return cast_to(to, value);
  }
  if (to.is_pointer() && (from.is_pointer() || from.is(Type::Kind::foreign))) {
    Expression pointer = cast_to(to, value);
    pointer.characters = std::move(value.characters);
    return pointer;
  }
  if (to.is_pointer() && is_whole_number(from)) return cast_to(to, converted(std::move(value), size_type()));
  if (from.is_pointer() && is_whole_number(to)) return converted(cast_to(size_type(), value), to);
  const bool has_function = from.is_vector() && from.lanes == to.lanes;
  throw Mistake(fmt::format("cannot convert {} to {}{}", described(from), described(to),
                            has_function ? fmt::format(": use convert_{0} or as_{0}", described(to)) : ""));
}

Expression operand_as(Expression expression, const Type& type) {
  if (type.is_vector() && expression.type.is(Type::Kind::boolean))
    expression = converted(std::move(expression), int_type());
  return converted(std::move(expression), type);
}

Expression condition_of(Expression expression) {
  Expression value = value_of(std::move(expression));
  const Type& type = value.type;
  if (type.is_vector() || !(type.is_arithmetic() || type.is_pointer() || type.is(Type::Kind::foreign)))
    throw Mistake(fmt::format("a condition must be a scalar, not {}", described(type)));
  return value;
}

Type promoted(const Type& type) {
  if (!is_whole_number(type)) return type;
  return size_of(type.element) < 4 ? int_type() : number_type(type.element);
}

Type common_type(const Type& a, const Type& b) {
  const Type& vector = a.is_vector() ? a : b;
  const Type& other = a.is_vector() ? b : a;
  const bool mixes =
      other.is_vector() ? !same(a, b) : vector.is_vector() && vector.is_integer() && other.is_real();
  if (!a.is_arithmetic() || !b.is_arithmetic() || mixes)
    throw Mistake(fmt::format("cannot combine {} and {}", described(a), described(b)));
  // DType lists the scalars in the order of their rank.
  return vector.is_vector() ? vector : number_type(std::max(promoted(a).element, promoted(b).element));
}

Expression with_bits_as(Expression expression, const Type& type) {
  Expression value = value_of(std::move(expression));
  if (value.type.is_pointer()) value = converted(std::move(value), size_type());
  if (!value.type.is_arithmetic() || bytes_in(value.type) != bytes_in(type))
    throw Mistake(
        fmt::format("as_{} cannot take {}, which differs in size", described(type), described(value.type)));
  if (std::optional<Expression> constant = reinterpreted(value, type)) return *constant;
  return call_of(type, fmt::format("cl::bit_cast<{}, {}>", spelled(type), spelled(value.type)), {value});
}

}  // namespace polykern::translate
