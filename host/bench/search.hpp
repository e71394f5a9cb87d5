#pragma once

#include <functional>
#include <optional>
#include <polykern/routine.hpp>

namespace polykern::bench {

/// A configuration that was tried. Without `seconds` it failed to build, launch, finish or verify.
struct Attempt {
  Configuration configuration;
  std::optional<double> seconds;
};

/// What to try next, or nothing if the search is over. It depends only on its arguments, so a search that was
/// killed goes on from its record.
///
/// The seeds come first. Then the best so far has each parameter moved to each of its other values, and then
/// each pair moved a step together, since tile sizes often fit only in pairs. The runners-up get the same in
/// turn.
std::optional<Configuration> next_candidate(const std::vector<Variant>& variants,
                                            const std::vector<Configuration>& seeds,
                                            const std::vector<Attempt>& attempts);

}  // namespace polykern::bench
