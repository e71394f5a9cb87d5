#include "runtime/translate/operators.hpp"

#include <fmt/format.h>

#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"

namespace polykern::translate {
namespace {

Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

bool is_comparison(std::string_view op) {
  return precedence_of(op) == Precedence::equality || precedence_of(op) == Precedence::relational;
}

bool is_foreign(const Expression& expression) { return expression.type.is(Type::Kind::foreign); }

Expression infix(Type type, std::string_view op, const Expression& left, const Expression& right) {
  const Precedence precedence = precedence_of(op).value();
  const auto combine = [&](const Expression& first, const Expression& second) {
    return Expression{
        std::move(type),
        fmt::format("{} {} {}", first.operand(precedence), op, second.operand(tighter(precedence))),
        precedence, first.has_effects || second.has_effects};
  };
  // A class's operator is a call, and g++ turns -a + b into b - a, and a - (b - c) into a + (c - b).
  const bool may_swap =
      left.type.is_class() || (precedence == Precedence::additive &&
                               (left.text.starts_with('-') || right.precedence == Precedence::additive));
  if (!left.has_effects || !right.has_effects || !may_swap || precedence <= Precedence::logical_and)
    return combine(left, right);
  return in_order({left, right}, [&](const Expressions& sides) { return combine(sides[0], sides[1]); });
}

Expression prefix(Type type, std::string_view op, const Expression& operand) {
  // Brackets keep `- -x` from becoming a decrement.
  const bool doubles = operand.text.starts_with(op.back());
  return {std::move(type),
          std::string(op) + operand.operand(doubles ? Precedence::postfix : Precedence::unary),
          Precedence::unary, operand.has_effects};
}

[[noreturn]] void reject_operands(std::string_view op, const Expression& left, const Expression& right) {
  throw Mistake(fmt::format("'{}' cannot take {} and {}", op, described(left.type), described(right.type)));
}

Expression negated(const Expression& operand) {
  if (operand.value && operand.type.is_real())
    return constant_of(operand.type, -std::get<double>(*operand.value));
  if (operand.value) return binary("-", constant_of(operand.type, std::int64_t{0}), operand);
  Expression result = prefix(operand.type, "-", operand);
  if (!operand.factors.empty()) result.factors = {negated(operand.factors[0]), operand.factors[1]};
  return result;
}

// As clang does it: the left operand's product if it has one, else the right one's.
Expression fused(std::string_view op, const Expression& left, const Expression& right) {
  const Expression addend = op == "-" ? negated(right) : right;
  const std::string type = spelled(left.type);
  if (!left.factors.empty())
    return call_of(left.type, fmt::format("cl::multiply_add<{}>", type),
                   {left.factors[0], left.factors[1], addend});
  return call_of(left.type, fmt::format("cl::add_product<{}>", type),
                 {left, addend.factors[0], addend.factors[1]});
}

Expression arithmetic(std::string_view op, Expression left, Expression right, bool may_fuse) {
  const bool takes_reals = is_comparison(op) || op == "+" || op == "-" || op == "*" || op == "/";
  if (!left.type.is_arithmetic() || !right.type.is_arithmetic() ||
      (!takes_reals && (left.type.is_real() || right.type.is_real())))
    reject_operands(op, left, right);
  const Type type = common_type(left.type, right.type);
  left = operand_as(std::move(left), type);
  right = operand_as(std::move(right), type);
  if (std::optional<Expression> constant = folded(op, left, right)) return *constant;
  if (is_comparison(op)) return infix(type.is_vector() ? mask_type(type) : int_type(), op, left, right);
  if (may_fuse && (op == "+" || op == "-") && (!left.factors.empty() || !right.factors.empty()))
    return fused(op, left, right);
  if ((op == "/" || op == "%") && type.is_integer() && !type.is_vector()) {
    // OpenCL leaves the quotient by 0 unspecified, where a CPU would trap.
    if (right.integer() == 0) return infix(type, op, left, {type, "CL_ZERO_DIVISOR"});
    if (right.integer().value_or(-1) == -1)
      return call_of(type,
                     fmt::format("cl::target::{}<{}>", op == "/" ? "quotient" : "modulo", spelled(type)),
                     {left, right});
  }
  Expression result = infix(type, op, left, right);
  if (op == "*" && type.is_real()) {
    left.factors.clear();
    right.factors.clear();
    result.factors = {std::move(left), std::move(right)};
  }
  return result;
}

// The count wraps at the width of the left side.
Expression shifted(std::string_view op, Expression left, Expression right) {
  if (!left.type.is_integer() || !right.type.is_integer() ||
      (right.type.is_vector() && right.type.lanes != left.type.lanes))
    reject_operands(op, left, right);
  const Type type = promoted(left.type);
  left = converted(std::move(left), type);
  const auto highest = static_cast<std::int64_t>(8 * size_of(type.element) - 1);
  if (!right.type.is_vector()) right = converted(std::move(right), int_type());
  right = binary("&", std::move(right), int_constant(highest));
  if (std::optional<Expression> constant = folded(op, left, right)) return *constant;
  if (type.is_vector() && !right.type.is_vector()) right = converted(std::move(right), type);
  return infix(type, op, left, right);
}

Expression logical(std::string_view op, Expression left, Expression right) {
  if (left.type.is_vector() || right.type.is_vector()) {
    const Type type = common_type(left.type, right.type);
    const auto mask = [&](Expression side) {
      return binary("!=", converted(std::move(side), type), int_constant(0));
    };
    return binary(op.substr(1), mask(std::move(left)), mask(std::move(right)));
  }
  left = condition_of(std::move(left));
  right = condition_of(std::move(right));
  if (left.value && is_true(*left.value) == (op == "||")) return int_constant(op == "||" ? 1 : 0);
  if (left.value && right.value) return int_constant(is_true(*right.value) ? 1 : 0);
  return infix(int_type(), op, left, right);
}

// GNU C counts a void* in bytes.
Expression countable(Expression pointer) {
  const Type target = *pointer.type.inner;
  if (!target.is(Type::Kind::none)) return pointer;
  return converted(std::move(pointer), pointer_to(qualified(number_type(DType::u8), target.qualifiers)));
}

Expression on_pointers(std::string_view op, Expression left, Expression right) {
  const Type type = left.type.is_pointer() ? left.type : right.type;
  const Type& other = left.type.is_pointer() ? right.type : left.type;
  if (is_comparison(op))
    return infix(int_type(), op, converted(std::move(left), type), converted(std::move(right), type));
  if (op == "-" && other.is_pointer() && same(*type.inner, *other.inner))
    return infix(number_type(DType::i64), op, countable(std::move(left)), countable(std::move(right)));
  if (!other.is_integer() || other.is_vector() || (op != "+" && (op != "-" || right.type.is_pointer())))
    reject_operands(op, left, right);
  Expression& pointer = left.type.is_pointer() ? left : right;
  pointer = countable(std::move(pointer));
  return converted(infix(pointer.type, op, left, right), type);
}

Expression address_of(const Expression& operand) {
  if (!operand.is_lvalue || !operand.lanes.empty()) throw Mistake("this has no address to take");
  return prefix(pointer_to(operand.type), "&", operand);
}

Type type_of_choice(const Expression& yes, const Expression& no) {
  const Type& a = yes.type;
  const Type& b = no.type;
  if (a.is_arithmetic() && b.is_arithmetic()) return a.is(Type::Kind::sampler) ? a : common_type(a, b);
  if (a.is(Type::Kind::none) || b.is(Type::Kind::none)) return {};
  if (is_foreign(yes) || is_foreign(no)) return {Type::Kind::foreign};
  if (a.is_pointer() && b.is_pointer()) {
    const bool prefers_no = a.inner->is(Type::Kind::none);  // as when `yes` is NULL
    return pointer_to(
        qualified(*(prefers_no ? b : a).inner, innermost(*(prefers_no ? a : b).inner).qualifiers));
  }
  return b.is_pointer() ? b : a;
}

void require_assignable(const Expression& target) {
  const Qualifiers& qualifiers = target.type.qualifiers;
  if (!target.is_lvalue || target.type.is_array() || target.type.is(Type::Kind::image))
    throw Mistake("this cannot be assigned to");
  if (qualifiers.is_const || qualifiers.space == Space::constant)
    throw Mistake("this is read-only, so it cannot be assigned to");
  std::vector<int> lanes = target.lanes;
  std::ranges::sort(lanes);
  if (std::ranges::adjacent_find(lanes) != lanes.end()) throw Mistake("a component cannot be assigned twice");
}

Expression stored(const Expression& target, Expression source) {
  source = converted(std::move(source), target.type);
  const Type type = unqualified(target.type);
  Expression result{
      type, fmt::format("{} = {}", target.operand(Precedence::unary), source.operand(Precedence::assignment)),
      Precedence::assignment};
  const std::string lanes = fmt::format("{}", fmt::join(target.lanes, ", "));
  if (const std::optional<Expression> words = words_of(target)) {
    result = call_of(type, fmt::format("cl::store<{}{}{}>", spelled(type), lanes.empty() ? "" : ", ", lanes),
                     {*words, source});
  } else if (!lanes.empty()) {
    result = call_of(type, fmt::format("cl::assign_lanes<{}>", lanes), {target, source});
  }
  result.has_effects = true;
  return result;
}

// Evaluates the target once, and gives `use` a name for it.
template <class Use>
Expression with_reference_to(const Expression& target, Use use) {
  Expression reference = target;
  reference.text = "*target_cl0";
  reference.precedence = Precedence::unary;
  const Expression body = use(reference);
  return {body.type,
          fmt::format("([&](auto *target_cl0) {{ {} }})(&{})", body.text, target.operand(Precedence::unary)),
          Precedence::postfix, true};
}

}  // namespace

std::optional<Precedence> precedence_of(std::string_view op) {
  using enum Precedence;
  constexpr std::pair<std::string_view, Precedence> kOperators[] = {
      {"*", multiplicative}, {"/", multiplicative}, {"%", multiplicative}, {"+", additive},
      {"-", additive},       {"<<", shift},         {">>", shift},         {"<", relational},
      {">", relational},     {"<=", relational},    {">=", relational},    {"==", equality},
      {"!=", equality},      {"&", bit_and},        {"^", bit_xor},        {"|", bit_or},
      {"&&", logical_and},   {"||", logical_or}};
  for (const auto& [spelling, precedence] : kOperators) {
    if (spelling == op) return precedence;
  }
  return {};
}

Expression unary(std::string_view op, Expression operand) {
  if (op == "&") return address_of(operand);
  operand = value_of(std::move(operand));
  const Type type = operand.type;
  if (is_foreign(operand)) return prefix(type, op, operand);
  if (op == "*" && type.is_pointer()) {
    Expression target = prefix(*type.inner, op, operand);
    target.is_lvalue = true;
    return target;
  }
  if (op == "!") {
    if (type.is_vector() || operand.value) return binary("==", std::move(operand), int_constant(0));
    return prefix(int_type(), op, condition_of(std::move(operand)));
  }
  if (op == "*" || !(op == "~" ? type.is_integer() : type.is_arithmetic()))
    throw Mistake(fmt::format("'{}' cannot take {}", op, described(type)));
  operand = converted(std::move(operand), promoted(type));
  if (op == "+") return operand;
  if (op == "-") return negated(operand);
  return operand.value ? constant_of(operand.type, ~std::get<std::int64_t>(*operand.value))
                       : prefix(operand.type, op, operand);
}

Expression binary(std::string_view op, Expression left, Expression right, bool may_fuse) {
  left = value_of(std::move(left));
  right = value_of(std::move(right));
  if (op == "&&" || op == "||") return logical(op, std::move(left), std::move(right));
  if (is_foreign(left) && right.type.is_vector()) left = converted(std::move(left), right.type);
  if (is_foreign(right) && left.type.is_vector()) right = converted(std::move(right), left.type);
  if (is_foreign(left) || is_foreign(right))
    return infix(is_comparison(op) ? int_type() : Type{Type::Kind::foreign}, op, left, right);
  if (left.type.is_pointer() || right.type.is_pointer())
    return on_pointers(op, std::move(left), std::move(right));
  if (op == "<<" || op == ">>") return shifted(op, std::move(left), std::move(right));
  return arithmetic(op, std::move(left), std::move(right), may_fuse);
}

Expression conditional(Expression condition, Expression yes, Expression no) {
  condition = value_of(std::move(condition));
  yes = value_of(std::move(yes));
  no = value_of(std::move(no));
  Type type = type_of_choice(yes, no);
  if (condition.type.is_vector()) {
    if (!condition.type.is_integer() || !type.is_arithmetic() ||
        (type.is_vector() && type.lanes != condition.type.lanes))
      throw Mistake(
          fmt::format("{} cannot choose between values of {}", described(condition.type), described(type)));
    // Scalars are widened to the condition's lanes without being promoted.
    if (!type.is_vector())
      type = number_type(std::max(yes.type.element, no.type.element), condition.type.lanes);
    return call_of(type, "cl::choose",
                   {condition, operand_as(std::move(yes), type), operand_as(std::move(no), type)});
  }
  condition = condition_of(std::move(condition));
  if (!type.is(Type::Kind::foreign)) {
    yes = operand_as(std::move(yes), type);
    no = operand_as(std::move(no), type);
  }
  if (condition.value) return is_true(*condition.value) ? yes : no;
  return {type,
          fmt::format("{} ? {} : {}", condition.operand(Precedence::logical_or),
                      yes.operand(Precedence::assignment), no.operand(Precedence::conditional)),
          Precedence::conditional, condition.has_effects || yes.has_effects || no.has_effects};
}

Expression sequenced(Expression first, Expression second) {
  first = value_of(std::move(first));
  second = value_of(std::move(second));
  if (first.value) return second;
  return {second.type, fmt::format("{}, {}", first.text, second.operand(Precedence::assignment)),
          Precedence::comma, first.has_effects || second.has_effects};
}

Expression assignment(std::string_view op, Expression target, Expression source, bool may_fuse) {
  require_assignable(target);
  if (op.empty()) return stored(target, std::move(source));
  const auto update = [&](const Expression& place) {
    return stored(place, binary(op, place, source, may_fuse));
  };
  if (!target.has_effects) return update(target);
  return with_reference_to(target, [&](const Expression& place) {
    const Expression result = update(place);
    return Expression{result.type, fmt::format("return {};", result.text)};
  });
}

Expression incremented(std::string_view op, Expression target, bool is_postfix) {
  require_assignable(target);
  const Type type = unqualified(target.type);
  const bool is_as_in_cpp =
      type.is_pointer() ? !type.inner->is(Type::Kind::none) : type.is(Type::Kind::number) && !type.is_class();
  if (is_as_in_cpp && !words_of(target)) {
    const std::string sign = fmt::format("{0}{0}", op);
    Expression result = is_postfix ? Expression{type, target.operand(Precedence::postfix) + sign}
                                   : prefix(type, sign, target);
    result.has_effects = true;
    return result;
  }
  if (!is_postfix) return assignment(op, std::move(target), int_constant(1));
  return with_reference_to(target, [&](const Expression& place) {
    return Expression{type, fmt::format("auto old_cl0 = {}; {}; return old_cl0;", value_of(place).text,
                                        stored(place, binary(op, {type, "old_cl0"}, int_constant(1))).text)};
  });
}

}  // namespace polykern::translate
