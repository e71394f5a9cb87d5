#pragma once

#include <functional>
#include <polykern/tune.hpp>

namespace polykern::services {

/// What to try next, or nothing if the search is over. It depends only on its arguments, so a search that was
/// killed goes on from its record.
///
/// The seeds come first. Then the best so far has each parameter moved to each of its other values, and then
/// each pair moved a step together, since tile sizes often fit only in pairs. The runners-up get the same in
/// turn.
std::optional<Configuration> next_candidate(const std::vector<Variant>& variants,
                                            const std::vector<Configuration>& seeds,
                                            const std::vector<Attempt>& attempts);

/// The same for a routine, starting with the configuration in effect.
std::function<std::optional<Configuration>(const std::vector<Attempt>&)> candidates_for(
    const Routine& routine, const Device& device, const std::vector<std::string>& traits,
    const TuneOptions& options);

}  // namespace polykern::services
