#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace polykern::source {

/// Keeps the preprocessor's time, memory and stack bounded, since a few lines of macros can ask for any
/// amount. Each limit throws InputError.
class ExpansionBudget {
 public:
  /// Roughly the tokens' share of time and memory.
  template <class Tokens>
  static std::size_t cost_of(const Tokens& tokens) {
    std::size_t cost = 0;
    for (const auto& token : tokens) cost += 1 + token.get_value().size() / 16;
    return cost;
  }

  /// A macro is about to copy each of its arguments up to `copies` times.
  void enter(std::string_view macro, std::size_t arguments_cost, std::size_t copies);
  /// Its arguments are in its body.
  void substituted(std::size_t cost);
  /// It is wholly expanded, and may be part of an outer macro's argument.
  void leave(std::size_t cost);
  bool in_macro() const { return !copies_.empty(); }

  /// The parser of conditions recurses on brackets and on unary and conditional operators.
  void begin_condition() { openers_ = 0; }
  void add_to_condition(std::string_view text);

 private:
  void spend(std::size_t cost);

  std::vector<std::size_t> copies_;
  std::string outermost_;
  std::size_t spent_ = 0;
  std::size_t openers_ = 0;
};

}  // namespace polykern::source
