#include "host/results/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace polykern {
namespace {

std::vector<double> sorted(std::vector<double> values) {
  std::ranges::sort(values);
  return values;
}

// One or two samples say nothing of their noise, so a tenth is allowed for it.
Samples::Interval bounds_of(const Samples& samples) {
  const double margin = samples.seconds.size() < 3 ? 0.1 : 0;
  const auto [low, high] = samples.interval();
  return {low * (1 - margin), high * (1 + margin)};
}

}  // namespace

double Samples::median() const {
  const std::vector<double> order = sorted(seconds);
  return order.empty() ? 0 : (order[(order.size() - 1) / 2] + order[order.size() / 2]) / 2;
}

Samples::Interval Samples::interval() const {
  const std::vector<double> order = sorted(seconds);
  if (order.empty()) return {0, 0};
  // The number of samples below the median is binomial, with a deviation of half the root of their count.
  const auto count = static_cast<double>(order.size());
  const auto outside =
      static_cast<std::size_t>(std::max(0.0, std::floor((count - 1) / 2 - 0.98 * std::sqrt(count))));
  return {order[outside], order[order.size() - 1 - outside]};
}

double Samples::noise() const {
  const auto [low, high] = interval();
  return high == 0 ? 0 : (high - low) / 2 / median();
}

double quantile(const std::vector<double>& seconds, double fraction) {
  return sorted(seconds)[static_cast<std::size_t>(fraction * static_cast<double>(seconds.size() - 1))];
}

Samples::Interval ratio_between(const Samples& above, const Samples& below) {
  return {bounds_of(above).low / bounds_of(below).high, bounds_of(above).high / bounds_of(below).low};
}

}  // namespace polykern
