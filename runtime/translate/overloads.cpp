#include "runtime/translate/overloads.hpp"

#include <fmt/core.h>

#include "runtime/core/text.hpp"
#include "runtime/translate/conversions.hpp"

namespace polykern::translate {
namespace {

// Best first. A scalar that is widened to a vector adds its own rank to `splat`.
enum Rank : std::uint8_t {
  exact,
  qualification,
  promotion,
  conversion,
  splat,
  other_pointer = UINT8_MAX - 1,
  impossible = UINT8_MAX
};

int pointer_rank(const Type& from, const Type& to) {
  const Qualifiers& given = innermost(from).qualifiers;
  const Qualifiers& wanted = innermost(to).qualifiers;
  const bool spaces_differ = given.space != wanted.space;
  if (spaces_differ && given.space != Space::other && wanted.space != Space::other) return impossible;
  if (!same(from, to))
    return from.is(Type::Kind::none) || to.is(Type::Kind::none) ? conversion : other_pointer;
  if (spaces_differ || (given.is_const && !wanted.is_const)) return promotion;
  return given.is_const == wanted.is_const && given.is_volatile == wanted.is_volatile ? exact : qualification;
}

int scalar_rank(const Type& from, const Type& to) {
  if (same(from, to)) return exact;
  const bool widens = from.is_real() ? to.is_real() && to.element > from.element : same(promoted(from), to);
  return widens ? promotion : conversion;
}

int rank_of(const Expression& argument, const Type& to) {
  const Type& from = argument.type;
  if (from.is(Type::Kind::foreign)) return conversion;
  if (from.is_pointer() && to.is_pointer()) return pointer_rank(*from.inner, *to.inner);
  if (to.is_pointer()) return argument.integer() == 0 ? conversion : impossible;
  if (same(from, to)) return exact;
  if (!from.is_arithmetic() || !to.is_arithmetic() || from.is_vector()) return impossible;
  return to.is_vector() ? splat + scalar_rank(from, number_type(to.element)) : scalar_rank(from, to);
}

}  // namespace

std::vector<std::size_t> best_overloads(std::span<const Overload> overloads, const Expressions& arguments) {
  std::vector<std::pair<std::size_t, std::vector<int>>> viable;
  for (std::size_t index = 0; index < overloads.size(); ++index) {
    const std::vector<Type>& parameters = overloads[index].parameters;
    const auto hides = [&](const auto& earlier) {
      return std::ranges::equal(overloads[earlier.first].parameters, parameters, same);
    };
    if (parameters.size() != arguments.size() || std::ranges::any_of(viable, hides)) continue;
    std::vector<int> ranks;
    for (std::size_t i = 0; i < arguments.size(); ++i) ranks.push_back(rank_of(arguments[i], parameters[i]));
    if (std::ranges::count(ranks, impossible) == 0) viable.emplace_back(index, std::move(ranks));
  }
  // C takes a pointer to another type with a warning, but only as a last resort.
  const auto casts_pointer = [](const auto& candidate) {
    return std::ranges::count(candidate.second, other_pointer) != 0;
  };
  const bool is_last_resort = std::ranges::all_of(viable, casts_pointer);
  if (!is_last_resort) std::erase_if(viable, casts_pointer);
  std::vector<std::size_t> best;
  for (const auto& candidate : viable) {
    const auto is_better = [&](const auto& other) {
      return other.second != candidate.second &&
             std::ranges::equal(other.second, candidate.second, std::less_equal());
    };
    if (std::ranges::none_of(viable, is_better)) best.push_back(candidate.first);
  }
  if (is_last_resort && best.size() > 1) best.clear();
  return best;
}

void reject_call(std::string_view function, const Expressions& arguments) {
  std::vector<std::string> types;
  for (const Expression& argument : arguments) types.push_back(described(argument.type));
  throw Mistake(fmt::format("no one form of '{}' takes ({})", function, core::joined(types)));
}

}  // namespace polykern::translate
