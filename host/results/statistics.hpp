#pragma once

#include <polykern/results.hpp>

namespace polykern {

/// The time that has about that fraction of the others below it. There must be one.
double quantile(const std::vector<double>& seconds, double fraction);
/// The least and the most that the ratio of two medians can be, given their noise.
Samples::Interval ratio_between(const Samples& above, const Samples& below);
/// Whether the first times are shorter than the second beyond the noise.
inline bool clearly_quicker(const Samples& first, const Samples& second) {
  return ratio_between(first, second).high < 1;
}
inline bool clearly_differ(const Samples& first, const Samples& second) {
  return clearly_quicker(first, second) || clearly_quicker(second, first);
}

}  // namespace polykern
