#include "host/services/tune/search.hpp"

#include <algorithm>
#include <ranges>

namespace polykern::services {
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
  std::erase_if(ranked, [](const Attempt& attempt) { return !attempt.result.ok(); });
  std::ranges::stable_sort(ranked, {}, &Attempt::seconds);
  std::vector<Configuration> centres;
  for (const Attempt& attempt : ranked) {
    if (attempt.seconds() <= ranked.front().seconds() * kWorthExploring)
      centres.push_back(attempt.configuration);
  }
  for (const Configuration& seed : seeds | std::views::drop(1)) {
    const auto variant_of = [](const Attempt& attempt) { return attempt.configuration.variant; };
    if (std::ranges::count(ranked, seed.variant, variant_of) == 0) centres.push_back(seed);
  }
  for (const Configuration& centre : centres) {
    const auto variant = std::ranges::find(variants, centre.variant, &Variant::name);
    if (auto candidate = first_untried(neighbours_of(centre, *variant))) return candidate;
  }
  return std::nullopt;
}

std::function<std::optional<Configuration>(const std::vector<Attempt>&)> candidates_for(
    const Routine& routine, const Device& device, const std::vector<std::string>& traits,
    const TuneOptions& options, bool is_builtin) {
  const Configuration& start = options.start;
  std::vector<Variant> variants = routine.variants(device.info(), traits);
  if (!start.variant.empty())
    std::erase_if(variants, [&](const Variant& one) { return one.name != start.variant; });
  std::vector<Configuration> seeds{
      routine.configurations(device, traits, {}).front(),
      routine.configurations(device, traits, {start.variant, start.parameters}).front()};
  // The configuration in effect is the one to beat, but the search explores it only if it may start there.
  const bool explores_first = std::ranges::count(variants, seeds[0].variant, &Variant::name) != 0 &&
                              (!options.from_scratch || seeds[1] == seeds[0]);
  for (const Configuration& shipped : routine.shipped_configurations(variants)) {
    // Our own variants for another kind of device are slow enough to use up the budget.
    const bool is_slow =
        is_builtin && (shipped.variant == "plain" ||
                       shipped.variant == (device.info().type == DeviceType::cpu ? "gpu" : "cpu"));
    if (!is_slow && !options.from_scratch) seeds.push_back(shipped);
  }
  return [=](std::vector<Attempt> attempts) {
    if (!explores_first && !attempts.empty()) attempts.front().result.status = Status::unsupported;
    return next_candidate(variants, seeds, attempts);
  };
}

}  // namespace polykern::services
