#include <fmt/core.h>

#include "runtime/core/text.hpp"
#include "tests/runtime/translate/generator.hpp"

namespace polykern::test::generator {
namespace {

constexpr int kTreesOfEachType = 6;
constexpr int kTreeDepth = 3;

/// C's. Parentheses are written only where they are needed, so that the parser is tested too.
enum Precedence {
  kChoice,
  kOr,
  kAnd,
  kBitOr,
  kBitXor,
  kBitAnd,
  kEqual,
  kLess,
  kShift,
  kSum,
  kProduct,
  kPrefix,
  kPostfix
};

struct Operator {
  const char* sign;
  int precedence;
};

/// Reals have the first four.
constexpr Operator kArithmetic[] = {{"+", kSum},     {"-", kSum},    {"*", kProduct}, {"/", kProduct},
                                    {"%", kProduct}, {"&", kBitAnd}, {"|", kBitOr},   {"^", kBitXor},
                                    {"<<", kShift},  {">>", kShift}};
constexpr Operator kTests[] = {{"<", kLess},   {"<=", kLess},  {">", kLess}, {">=", kLess},
                               {"==", kEqual}, {"!=", kEqual}, {"&&", kAnd}, {"||", kOr}};

struct Term {
  std::string text;
  int precedence = kPostfix;

  std::string at(int context) const { return precedence < context ? '(' + text + ')' : text; }
};

Term infix(const Term& left, Operator op, const Term& right) {
  return {fmt::format("{} {} {}", left.at(op.precedence), op.sign, right.at(op.precedence + 1)),
          op.precedence};
}

Term cast(DType element, int lanes, const Term& term) {
  return {fmt::format("({})({})", type_name(element, lanes), term.text), kPrefix};
}

/// Each leaf is a variable of its own, so side effects never meet. No two draws share a list of arguments,
/// whose order is the compiler's choice.
struct Tree {
  Random& random;
  std::vector<Variable> variables;

  /// An expression of exactly this type.
  Term grow(DType type, int lanes, int depth) {
    if (depth-- == 0) return lanes == 1 && random.below(4) == 0 ? constant(type) : leaf(type, lanes);
    // Operators make an int of a narrower scalar.
    const bool is_promoted = lanes == 1 && type < DType::i32;
    const auto restored = [&](const Term& term) { return is_promoted ? cast(type, 1, term) : term; };
    const bool is_mask = lanes == 1 ? type == DType::i32 : core::is_integer(type) && is_signed(type);
    switch (random.below(is_mask ? 13 : 10)) {
      case 0:
        return restored(unary(type, lanes, depth));
      case 1:
        return restored(choice(type, lanes, depth));
      case 2:
        return conversion(type, lanes, depth);
      case 3:
        return swizzle(type, lanes, depth);
      case 4:
        return lanes == 1 ? conversion(type, 1, depth) : literal(type, lanes, depth);
      case 5:
        return assignment(type, lanes, depth);
      case 10:
      case 11:
      case 12:
        return test(type, lanes, depth);
      default:
        return restored(arithmetic(type, lanes, depth));
    }
  }

  Term leaf(DType type, int lanes, Domain domain = {}) {
    variables.push_back({fmt::format("v{}", variables.size()), type, lanes, std::move(domain)});
    return {variables.back().name};
  }

  Term constant(DType type) {
    constexpr const char* kSuffixes[] = {"", "u", "l", "ul", "", ".5f", ".1"};
    const std::string digits = std::to_string(random.below(100));
    if (type < DType::i32) return cast(type, 1, {digits});
    return {digits + kSuffixes[static_cast<int>(type) - static_cast<int>(DType::i32)]};
  }

  DType at_most(DType type) {
    return kElements[random.below(std::ranges::find(kElements, type) - kElements + 1)];
  }

  DType as_wide_as(DType type, bool only_integers) {
    while (true) {
      const DType other = random.pick(kElements);
      if (size_of(other) == size_of(type) && (!only_integers || core::is_integer(other))) return other;
    }
  }

  static bool may_overflow(DType type, int lanes) {
    return core::is_integer(type) && (is_signed(type) || (lanes == 1 && type < DType::i32));
  }

  /// What stands beside an expression of the type: another, or a scalar that is converted to it.
  struct Side {
    DType type;
    int lanes;
  };
  Side beside(DType type, int lanes) {
    return random.below(3) == 0 ? Side{at_most(type), 1} : Side{type, lanes};
  }

  /// One side of `op`, kept from overflow and from dividing by 0 or -1.
  Term operand(Operator op, bool is_right, Side side, Side result, int depth) {
    const auto with = [&](const Term& term, Operator guard, int number) {
      const Term guarded = infix(term, guard, cast(side.type, 1, {std::to_string(number)}));
      return side.lanes == 1 ? cast(side.type, 1, guarded) : guarded;
    };
    Term term = grow(side.type, side.lanes, depth);
    if (!core::is_integer(result.type) || op.precedence < kSum) return term;
    if (op.sign[0] == '/' || op.sign[0] == '%')
      return is_right ? with(with(term, {"&", kBitAnd}, -2), {"|", kBitOr}, 2) : term;
    if (!may_overflow(result.type, result.lanes) || size_of(side.type) < size_of(result.type)) return term;
    return with(term, {">>", kShift}, op.precedence == kSum ? 1 : bits_in(side.type) / 2);
  }

  Operator operator_for(DType type) { return kArithmetic[random.below(core::is_integer(type) ? 10 : 4)]; }

  Term arithmetic(DType type, int lanes, int depth) {
    const Operator op = operator_for(type);
    Side sides[] = {{type, lanes}, beside(type, lanes)};
    if (op.precedence != kShift && random.below(2) == 0) std::swap(sides[0], sides[1]);
    const Term left = operand(op, false, sides[0], {type, lanes}, depth);
    return infix(left, op, operand(op, true, sides[1], {type, lanes}, depth));
  }

  Term unary(DType type, int lanes, int depth) {
    const char sign = "-+~"[random.below(core::is_integer(type) ? 3 : 2)];
    const Term term = sign == '-' ? operand({"-", kSum}, true, {type, lanes}, {type, lanes}, depth)
                                  : grow(type, lanes, depth);
    return {sign + term.at(kPostfix), kPrefix};
  }

  Term test(DType mask, int lanes, int depth) {
    const DType type = lanes == 1 ? random.pick(kElements) : as_wide_as(mask, false);
    const Term first = grow(type, lanes, depth);
    if (random.below(9) == 0) return {'!' + first.at(kPrefix), kPrefix};
    const Operator op = random.pick(kTests);
    const Side side = beside(type, lanes);
    const Term second = grow(side.type, side.lanes, depth);
    return random.below(2) == 0 ? infix(first, op, second) : infix(second, op, first);
  }

  Term choice(DType type, int lanes, int depth) {
    const bool by_lane = lanes > 1 && random.below(3) != 0;
    const Term condition = grow(by_lane ? as_wide_as(type, true) : DType::i32, by_lane ? lanes : 1, depth);
    const Term yes = grow(type, lanes, depth);
    const Side side = beside(type, lanes);
    const Term no = grow(side.type, side.lanes, depth);
    return {fmt::format("{} ? {} : {}", condition.at(kOr), yes.text, no.text), kChoice};
  }

  Term conversion(DType type, int lanes, int depth) {
    const DType from = random.pick(kElements);
    const int from_lanes = random.below(4) == 0 ? 1 : lanes;
    const Term term = core::is_integer(type) && !core::is_integer(from)
                          ? leaf(from, from_lanes, range_of(bits_in(type), is_signed(type)))
                          : grow(from, from_lanes, depth);
    if (from_lanes == 1) return cast(type, lanes, term);
    return {fmt::format("convert_{}({})", type_name(type, lanes), term.text)};
  }

  /// Selects `lanes` of `from` lanes. They differ if they will be assigned to.
  std::string components(int lanes, int from, bool must_differ) {
    if (from == 2 * lanes && random.below(2) == 0)
      return random.pick(std::array{".lo", ".hi", ".even", ".odd"});
    const bool by_letter = from <= 4 && lanes <= 4 && random.below(2) == 0;
    std::string names(by_letter ? "xyzw" : "0123456789aBcDeF", from);
    std::string text = by_letter ? "." : ".s";
    for (int lane = 0; lane < lanes; ++lane) {
      const int index = random.below(names.size());
      text += names[index];
      if (must_differ) names.erase(index, 1);
    }
    return text;
  }

  Term swizzle(DType type, int lanes, int depth) {
    const int from = kWidths[1 + random.below(5)];
    const Term whole = grow(type, from, depth);
    return {whole.at(kPostfix) + components(lanes, from, false)};
  }

  Term literal(DType type, int lanes, int depth) {
    std::vector<std::string> parts;
    for (int left = lanes; left > 0;) {
      const int part = random.pick(kWidths);
      if (part > left || part == lanes) continue;
      parts.push_back(grow(part == 1 ? at_most(type) : type, part, parts.size() < 2 ? depth : 0).text);
      left -= part;
    }
    return cast(type, lanes, {core::joined(parts)});
  }

  Term assignment(DType type, int lanes, int depth) {
    const int part = std::min(lanes, random.pick(kWidths));
    const Term whole =
        leaf(type, lanes, may_overflow(type, part) ? range_of(bits_in(type) / 2, true) : Domain());
    const std::string target = whole.text + (part == lanes ? "" : components(part, lanes, true));
    std::string text;
    if (core::is_integer(type) && random.below(4) == 0) {
      text = fmt::format(fmt::runtime(random.pick(std::array{"++{}", "--{}", "{}++", "{}--"})), target);
    } else {
      const Operator op = operator_for(type);
      const Term value = operand(op, true, beside(type, part), {type, part}, depth);
      text = fmt::format("{} {}= {}", target, op.sign, value.text);
    }
    return {part == lanes && random.below(2) == 0 ? '(' + text + ')'
                                                  : fmt::format("({}, {})", text, whole.text)};
  }
};

}  // namespace

std::vector<Case> operator_cases(Random& random) {
  std::vector<Case> cases;
  for (const DType type : kElements) {
    for (const int lanes : kWidths) {
      for (int count = 0; count < kTreesOfEachType; ++count) {
        Tree tree{random, {{"r", type, lanes}}};
        const Term root = tree.grow(type, lanes, kTreeDepth);
        cases.push_back({"r = " + root.text, tree.variables});
      }
    }
  }
  return cases;
}

}  // namespace polykern::test::generator
