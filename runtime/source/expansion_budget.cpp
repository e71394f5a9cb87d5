#include "runtime/source/expansion_budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

namespace polykern::source {
namespace {

constexpr std::size_t kDeepestMacros = 200;
constexpr std::size_t kMostTokensCopied = 10'000'000;
constexpr std::size_t kMostOpenersInCondition = 200;

}  // namespace

void ExpansionBudget::enter(std::string_view macro, std::size_t arguments_cost, std::size_t copies) {
  if (copies_.empty()) outermost_ = macro;
  if (copies_.size() == kDeepestMacros)
    throw InputError(fmt::format("macros are nested more than {} deep in {}", kDeepestMacros, outermost_));
  copies_.push_back(std::max<std::size_t>(copies, 1));
  spend(1 + arguments_cost * copies_.back());
}

void ExpansionBudget::substituted(std::size_t cost) {
  if (in_macro()) copies_.back() = 1;
  spend(cost);
}

void ExpansionBudget::leave(std::size_t cost) {
  if (in_macro()) copies_.pop_back();
  spend(cost * (in_macro() ? copies_.back() : 1));
}

void ExpansionBudget::add_to_condition(std::string_view text) {
  openers_ += std::ranges::count_if(
      text, [](char c) { return std::string_view("(!~+-?").find(c) != std::string_view::npos; });
  if (openers_ > kMostOpenersInCondition)
    throw InputError(fmt::format("an #if has more than {} brackets and signs", kMostOpenersInCondition));
}

void ExpansionBudget::spend(std::size_t cost) {
  spent_ += cost;
  if (spent_ > kMostTokensCopied)
    throw InputError(
        fmt::format("expanding macros copies more than {} tokens, at {}", kMostTokensCopied, outermost_));
}

}  // namespace polykern::source
