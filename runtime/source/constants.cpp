#include "runtime/source/constants.hpp"

#include <charconv>

namespace polykern::source {
namespace {

using Value = std::optional<std::int64_t>;

// Lengths and group sizes are small. Refusing larger operands rules out overflow.
constexpr std::int64_t kLimit = INT32_MAX;

Value parse_integer(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("uUlL") + 1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const int base = hex ? 16 : text.starts_with('0') ? 8 : 10;
  std::int64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? Value(value) : std::nullopt;
}

Value apply(const Node& op, std::int64_t a, std::int64_t b) {
  if (a > kLimit || a < -kLimit || b > kLimit || b < -kLimit) return {};
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op.is_any({"/", "%"})) return b == 0 ? Value() : op == "/" ? a / b : a % b;
  if (op.is_any({"<<", ">>"})) return b < 0 || b > 31 ? Value() : op == "<<" ? a << b : a >> b;
  if (op == "&") return a & b;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (op == "&&") return a != 0 && b != 0;
  if (op == "||") return a != 0 || b != 0;
  if (op.is_any({"==", "!="})) return (a == b) == (op == "==");
  if (op.is_any({"<", ">="})) return (a < b) == (op == "<");
  return (a > b) == (op == ">");
}

/// How loosely a binary operator binds; 0 for anything else.
int looseness(const Node& node) {
  int level = 0;
  using Level = std::initializer_list<std::string_view>;
  for (const Level operators :
       {Level{"*", "/", "%"}, Level{"+", "-"}, Level{"<<", ">>"}, Level{"<", ">", "<=", ">="},
        Level{"==", "!="}, Level{"&"}, Level{"^"}, Level{"|"}, Level{"&&"}, Level{"||"}}) {
    ++level;
    if (node.is_any(operators)) return level;
  }
  return 0;
}

}  // namespace

Value evaluate(NodeSpan expression, const ConstantLookup& lookup) {
  if (expression.empty() || expression.size() > kMostTokensInConstant) return {};
  if (const std::size_t question = find_any(expression, {"?"}); question < expression.size()) {
    const std::size_t colon = find_any(expression, {":"}, question);
    const Value condition = evaluate(expression.first(question), lookup);
    if (!condition || find_any(expression, {"?"}, question + 1) < colon || colon == expression.size())
      return {};
    return evaluate(*condition != 0 ? expression.subspan(question + 1, colon - question - 1)
                                    : expression.subspan(colon + 1),
                    lookup);
  }
  std::size_t split = 0;
  int loosest = 1;
  for (std::size_t i = 1; i < expression.size(); ++i) {
    if (looseness(expression[i]) >= loosest && looseness(expression[i - 1]) == 0) {
      split = i;
      loosest = looseness(expression[i]);
    }
  }
  if (split > 0) {
    const Value left = evaluate(expression.first(split), lookup);
    const Value right = evaluate(expression.subspan(split + 1), lookup);
    return left && right ? apply(expression[split], *left, *right) : std::nullopt;
  }
  const Node& first = expression.front();
  if (first.is_any({"+", "-"})) {
    const Value operand = evaluate(expression.subspan(1), lookup);
    return operand ? apply(first, 0, *operand) : std::nullopt;
  }
  if (expression.size() > 1) return {};
  if (first == "(") return evaluate(first.children, lookup);
  return first.is_identifier() ? lookup(first.text) : parse_integer(first.text);
}

}  // namespace polykern::source
