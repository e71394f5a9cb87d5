#include "host/bench/search.hpp"

#include <algorithm>

namespace polykern::bench {
namespace {

using Values = std::vector<std::int64_t>;

// A runner-up this much slower than the best is not worth exploring.
constexpr double kWorthExploring = 1.25;

// The next value up, and the next down.
Values steps_from(std::int64_t value, Values values) {
  std::ranges::sort(values);
  Values steps;
  if (const auto above = std::ranges::upper_bound(values, value); above != values.end())
    steps.push_back(*above);
  if (const auto below = std::ranges::lower_bound(values, value); below != values.begin())
    steps.push_back(*(below - 1));
  return steps;
}

Configuration with(Configuration configuration, const std::string& name, std::int64_t value) {
  configuration.parameters[name] = value;
  return configuration;
}

std::vector<Configuration> neighbours_of(const Configuration& centre, const Variant& variant) {
  std::vector<Configuration> near;
  std::vector<Configuration> far;
  std::vector<Configuration> pairs;
  for (auto first = variant.parameters.begin(); first != variant.parameters.end(); ++first) {
    for (const std::int64_t value : first->values) far.push_back(with(centre, first->name, value));
    for (const std::int64_t step : steps_from(centre.parameters.at(first->name), first->values)) {
      near.push_back(with(centre, first->name, step));
      for (auto second = std::next(first); second != variant.parameters.end(); ++second) {
        for (const std::int64_t other : steps_from(centre.parameters.at(second->name), second->values))
          pairs.push_back(with(near.back(), second->name, other));
      }
    }
  }
  near.insert(near.end(), far.begin(), far.end());
  near.insert(near.end(), pairs.begin(), pairs.end());
  return near;
}

}  // namespace

std::optional<Configuration> next_candidate(const std::vector<Variant>& variants,
                                            const std::vector<Configuration>& seeds,
                                            const std::vector<Attempt>& attempts) {
  const auto first_untried = [&](const std::vector<Configuration>& candidates) {
    const auto found = std::ranges::find_if(candidates, [&](const Configuration& candidate) {
      return std::ranges::count(attempts, candidate, &Attempt::configuration) == 0;
    });
    return found == candidates.end() ? std::nullopt : std::optional(*found);
  };
  if (auto seed = first_untried(seeds)) return seed;

  std::vector<Attempt> ranked = attempts;
  std::erase_if(ranked, [](const Attempt& attempt) { return !attempt.seconds; });
  std::ranges::stable_sort(ranked, {}, &Attempt::seconds);
  for (const Attempt& attempt : ranked) {
    if (*attempt.seconds > *ranked.front().seconds * kWorthExploring) break;
    const auto variant = std::ranges::find(variants, attempt.configuration.variant, &Variant::name);
    if (auto candidate = first_untried(neighbours_of(attempt.configuration, *variant))) return candidate;
  }
  return std::nullopt;
}

}  // namespace polykern::bench
