// sum     = product {("+" | "-") product}
// product = signed {("*" | "/") signed}
// signed  = ("+" | "-") signed | power
// power   = number power | (number | atom) [("^" | "**") signed]
// atom    = name | function "(" sum ")" | "(" sum ")"
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <numbers>
#include <polykern/error.hpp>
#include <ranges>

#include "host/workloads/formula/tree.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::formula {
namespace {

const std::map<std::string, Operation>& functions() {
  static const std::map<std::string, Operation> all{
      {"ln", Operation::complex_log},
#define OPERATION(name, operands)
#define FUNCTION(name, spelling) {spelling, Operation::name},
#include "host/workloads/formula/operations.inc"
#undef FUNCTION
#undef OPERATION
  };
  return all;
}

bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

class Parser {
 public:
  Parser(std::string_view setting, std::string_view text, bool may_use_z)
      : setting_(setting), text_(text), may_use_z_(may_use_z) {}

  Tree whole() {
    const std::size_t root = sum();
    if (next() == ')') refuse(at_, "this bracket closes nothing");
    if (at_ < text_.size()) refuse_next("an operator, such as *");
    return tree_.tree_of(root);
  }

 private:
  std::size_t sum() {
    std::size_t left = product();
    for (;;) {
      const bool adds = take("+");
      if (!adds && !take("-")) return left;
      const std::size_t start = at_ - 1;
      const std::size_t right = product();
      left = in_range(tree_.sum(left, adds ? right : tree_.negative(right)), start);
    }
  }

  std::size_t product() {
    std::size_t left = signed_power();
    for (;;) {
      const bool multiplies = take("*");
      if (!multiplies && !take("/")) return left;
      const std::size_t start = at_ - 1;
      const std::size_t right = signed_power();
      if (!multiplies && tree_.value_of(right) == 0.0) refuse(start, "this divides by zero");
      // "1/2z" is read both ways.
      if (!multiplies && implied_product_end_ == at_)
        refuse(start, "it is unclear how much this divides by; add brackets");
      left =
          in_range(tree_.product(left, multiplies ? right : in_range(tree_.reciprocal(right), start)), start);
    }
  }

  std::size_t signed_power() {
    if (take("-")) return tree_.negative(signed_power());
    return take("+") ? signed_power() : power();
  }

  std::size_t power() {
    const bool starts_with_number = is_digit(next()) || next() == '.';
    const std::size_t base = starts_with_number ? number() : atom();
    const std::size_t start = at_;
    if (starts_with_number && at_ < text_.size() && (is_letter(text_[at_]) || text_[at_] == '(')) {
      const std::size_t factor = power();
      next();
      if (!tree_.value_of(factor)) implied_product_end_ = at_;
      return in_range(tree_.product(base, factor), start);
    }
    if (!take("^") && !take("**")) return base;
    const std::size_t exponent = signed_power();
    if (implied_product_end_ == at_)
      refuse(start, "it is unclear where this exponent ends; add brackets or *");
    return in_range(tree_.power(base, exponent), start);
  }

  std::size_t number() {
    const std::size_t start = at_;
    double value = 0;
    const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error != std::errc())
      refuse(start,
             error == std::errc::invalid_argument ? "this is not a number" : "this number is out of range");
    at_ = static_cast<std::size_t>(end - text_.data());
    return in_range(tree_.number(value), start);
  }

  std::size_t atom() {
    if (next() == '(') return bracketed();
    if (!is_letter(next())) refuse_next("a number, a name or a bracket");
    const std::size_t start = at_;
    while (at_ < text_.size() && (is_letter(text_[at_]) || is_digit(text_[at_]))) ++at_;
    const std::string name = core::lower_case(text_.substr(start, at_ - start));
    if (name == "z" && !may_use_z_) refuse(start, "the first z may use c, but not z");
    if (name == "z" || name == "c") return tree_.add({name == "z" ? Operation::z : Operation::c});
    if (name == "i") return tree_.number({0, 1});
    if (name == "pi" || name == "e") return tree_.number(name == "e" ? std::numbers::e : std::numbers::pi);
    if (!functions().contains(name)) {
      const auto names = functions() | std::views::keys;
      refuse(start, fmt::format("\"{}\" is none of z, c, i, pi, e, {}", name,
                                core::joined({names.begin(), names.end()})));
    }
    if (next() != '(') refuse_next(fmt::format("a bracket, as in {}(z)", name));
    return tree_.add({functions().at(name), {bracketed()}});
  }

  std::size_t bracketed() {
    const std::size_t start = at_++;
    const std::size_t inside = sum();
    if (take(")")) return inside;
    if (at_ == text_.size()) refuse(start, "this bracket is never closed");
    refuse_next("an operator or a closing bracket");
  }

  // So that a formula means the same in f32 and f64.
  std::size_t in_range(std::size_t node, std::size_t start) const {
    if (!(std::abs(tree_.value_of(node).value_or(0)) <= 1e38)) refuse(start, "this number is beyond 1e38");
    return node;
  }

  // The next letter after any spaces; 0 at the end.
  char next() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(std::string_view symbol) {
    next();
    const bool found = text_.substr(at_).starts_with(symbol);
    if (found) at_ += symbol.size();
    return found;
  }

  [[noreturn]] void refuse_next(std::string_view wanted) const {
    refuse(at_, fmt::format(fmt::runtime(at_ == text_.size() ? "it ends where it needs {}" : "expected {}"),
                            wanted));
  }

  // All before a mistake is ASCII, so bytes are columns.
  [[noreturn]] void refuse(std::size_t at, std::string_view cause) const {
    std::string line(text_);
    std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
    throw InputError(
        fmt::format("`{}`, column {}: {}\n  {}\n  {:>{}}", setting_, at + 1, cause, line, '^', at + 1));
  }

  std::string_view setting_;
  std::string_view text_;
  bool may_use_z_;
  std::size_t at_ = 0;
  std::size_t implied_product_end_ = 0;  // of the last such as "2z"
  TreeBuilder tree_;
};

}  // namespace

Tree parse(std::string_view setting, std::string_view text, bool may_use_z) {
  if (text.size() > kLongestFormula)
    throw InputError(
        fmt::format("`{}` may have up to {} characters, not {}", setting, kLongestFormula, text.size()));
  return Parser(setting, text, may_use_z).whole();
}

}  // namespace polykern::workloads::formula
