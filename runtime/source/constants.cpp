#include "runtime/source/constants.hpp"

#include <charconv>

#include "runtime/core/int128.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::source {
namespace {

constexpr int kDeepestExpression = 500;

/// As in an #if, every integer has 64 bits.
struct Integer {
  std::uint64_t bits = 0;
  bool is_unsigned = false;

  static Integer of(std::int64_t value) { return {static_cast<std::uint64_t>(value)}; }
  std::int64_t as_signed() const { return static_cast<std::int64_t>(bits); }
};

/// Nothing after an overflow, a division by zero or an unknown name.
using Value = std::optional<Integer>;

Value parse_integer(std::string_view text) {
  const bool has_u = text.find_first_of("uU") != std::string_view::npos;
  text = text.substr(0, text.find_last_not_of("uUlL") + 1);
  const char prefix = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix != '\0' ? 8 : 10;
  std::uint64_t bits = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0), text.data() + text.size(), bits, base);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return Integer{bits, has_u || bits > INT64_MAX};
}

Value parse_character(std::string_view literal) {
  const std::string text = string_value(literal);
  return text.size() == 1 ? Value(Integer::of(static_cast<signed char>(text[0]))) : std::nullopt;
}

template <class T>
std::optional<T> arithmetic(const Node& op, T a, T b) {
  const auto unless_overflowed = [](core::Int128 exact) {
    const auto result = static_cast<T>(exact.low());
    return std::is_signed_v<T> && exact != result ? std::nullopt : std::optional(result);
  };
  if (op == "+") return unless_overflowed(core::Int128(a) + b);
  if (op == "-") return unless_overflowed(core::Int128(a) - b);
  if (op == "*") return unless_overflowed(core::Int128(a) * b);
  if (op == "&") return a & b;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (b == 0 || (std::is_signed_v<T> && a == static_cast<T>(INT64_MIN) && b == static_cast<T>(-1))) return {};
  return op == "/" ? a / b : a % b;
}

Value apply(const Node& op, const Value& left, const Value& right) {
  if (left && op.is_any({"&&", "||"}) && (left->bits != 0) == (op == "||")) return Integer{op == "||"};
  if (!left || !right) return {};
  const Integer a = *left;
  const Integer b = *right;
  const bool is_unsigned = a.is_unsigned || b.is_unsigned;
  const auto less = [&](Integer x, Integer y) {
    return is_unsigned ? x.bits < y.bits : x.as_signed() < y.as_signed();
  };
  if (op.is_any({"&&", "||"})) return Integer{b.bits != 0};
  if (op.is_any({"==", "!="})) return Integer{(a.bits == b.bits) == (op == "==")};
  if (op.is_any({"<", ">="})) return Integer{less(a, b) == (op == "<")};
  if (op.is_any({">", "<="})) return Integer{less(b, a) == (op == ">")};
  if (op.is_any({"<<", ">>"}) && b.bits > 63) return {};
  if (op == ">>")
    return a.is_unsigned ? Integer{a.bits >> b.bits, true} : Integer::of(a.as_signed() >> b.bits);
  if (op == "<<") {
    const Integer shifted{a.bits << b.bits, a.is_unsigned};
    return a.is_unsigned || shifted.as_signed() >> b.bits == a.as_signed() ? Value(shifted) : std::nullopt;
  }
  if (is_unsigned) {
    const std::optional<std::uint64_t> bits = arithmetic(op, a.bits, b.bits);
    return bits ? Value({*bits, true}) : std::nullopt;
  }
  const std::optional<std::int64_t> value = arithmetic(op, a.as_signed(), b.as_signed());
  return value ? Value(Integer::of(*value)) : std::nullopt;
}

/// How tightly a binary operator binds, from 1; 0 for anything else.
int precedence(const Node& node) {
  int level = 0;
  using Level = std::initializer_list<std::string_view>;
  for (const Level operators :
       {Level{"||"}, Level{"&&"}, Level{"|"}, Level{"^"}, Level{"&"}, Level{"==", "!="},
        Level{"<", ">", "<=", ">="}, Level{"<<", ">>"}, Level{"+", "-"}, Level{"*", "/", "%"}}) {
    ++level;
    if (node.is_any(operators)) return level;
  }
  return 0;
}

class Evaluator {
 public:
  explicit Evaluator(const ConstantLookup& lookup) : lookup_(lookup) {}

  Value run(NodeSpan expression) {
    const Value value = whole(expression, 0);
    return malformed_ ? std::nullopt : value;
  }

 private:
  Value whole(NodeSpan rest, int depth) {
    const Value value = conditional(rest, depth);
    malformed_ |= !rest.empty();
    return value;
  }

  // Each of these takes what it reads off the front of `rest`.

  Value conditional(NodeSpan& rest, int depth) {
    const Value condition = binary(rest, 1, depth);
    if (malformed_ || !take(rest, "?")) return condition;
    const Value if_true = conditional(rest, depth + 1);
    malformed_ |= !take(rest, ":");
    const Value if_false = conditional(rest, depth + 1);
    return !condition ? std::nullopt : condition->bits != 0 ? if_true : if_false;
  }

  Value binary(NodeSpan& rest, int loosest, int depth) {
    Value left = unary(rest, depth);
    while (!malformed_ && !rest.empty() && precedence(rest.front()) >= loosest) {
      const Node& op = rest.front();
      rest = rest.subspan(1);
      left = apply(op, left, binary(rest, precedence(op) + 1, depth + 1));
    }
    return left;
  }

  Value unary(NodeSpan& rest, int depth) {
    malformed_ |= rest.empty() || depth > kDeepestExpression;
    if (malformed_) return {};
    const Node& node = rest.front();
    rest = rest.subspan(1);
    if (node.is_any({"+", "-", "!", "~"})) {
      const Value operand = unary(rest, depth + 1);
      if (operand && node == "!") return Integer{operand->bits == 0};
      if (operand && node == "~") return Integer{~operand->bits, operand->is_unsigned};
      return apply(node, Integer{}, operand);
    }
    if (node == "(") return whole(node.children, depth + 1);
    if (node.kind == Token::Kind::character) return parse_character(node.text);
    if (!node.is_identifier()) return parse_integer(node.text);
    const std::optional<std::int64_t> known = lookup_(node.text);
    return known ? Value(Integer::of(*known)) : std::nullopt;
  }

  static bool take(NodeSpan& rest, std::string_view text) {
    const bool found = !rest.empty() && rest.front() == text;
    if (found) rest = rest.subspan(1);
    return found;
  }

  const ConstantLookup& lookup_;
  bool malformed_ = false;
};

}  // namespace

std::optional<std::int64_t> evaluate(NodeSpan expression, const ConstantLookup& lookup) {
  const Value value = Evaluator(lookup).run(expression);
  if (!value || (value->is_unsigned && value->bits > INT64_MAX)) return {};
  return value->as_signed();
}

std::optional<bool> is_true(NodeSpan condition, const ConstantLookup& lookup) {
  const Value value = Evaluator(lookup).run(condition);
  return value ? std::optional(value->bits != 0) : std::nullopt;
}

}  // namespace polykern::source
