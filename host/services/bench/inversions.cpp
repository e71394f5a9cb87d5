#include "host/services/bench/inversions.hpp"

#include <algorithm>
#include <ranges>

namespace polykern::services {
namespace {

bool is_noticeably_longer(double seconds, double other_seconds) {
  constexpr double kRatio = 1.2;
  constexpr double kMarginSeconds = 2e-6;
  return seconds > kRatio * other_seconds + kMarginSeconds;
}

bool is_extents(const std::string& text) {
  return text.find_first_of("0123456789") == 0 && text.find_first_not_of("0123456789x") == std::string::npos;
}

}  // namespace

bool is_smaller(const Settings& first, const Settings& second) {
  const auto is_no_larger_in = [&](const std::string& name) {
    if (!is_extents(first.text(name)) || !is_extents(second.text(name)))
      return first.text(name) == second.text(name);
    return std::ranges::equal(first.extents(name), second.extents(name), std::less_equal());
  };
  return first.all() != second.all() && std::ranges::all_of(first.all() | std::views::keys, is_no_larger_in);
}

void find_inversions(DeviceSweep& device, const std::vector<Settings>& drawn, const Retime& retime) {
  const std::vector<SweptCase>& cases = device.shares;
  for (std::size_t smaller = 0; smaller < cases.size(); ++smaller) {
    const std::optional<double> seconds = cases[smaller].seconds;
    std::size_t quickest = smaller;
    for (std::size_t larger = 0; seconds && larger < cases.size(); ++larger) {
      if (!cases[larger].seconds || !is_smaller(drawn[smaller], drawn[larger])) continue;
      ++device.pairs;
      if (cases[larger].seconds < cases[quickest].seconds) quickest = larger;
    }
    if (!is_noticeably_longer(seconds.value_or(0), cases[quickest].seconds.value_or(0))) continue;

    // The two were timed far apart, and the machine's speed drifts.
    const auto [slow, quick] = retime(smaller, quickest);
    if (slow.seconds.empty() || quick.seconds.empty()) continue;
    if (is_noticeably_longer(slow.median(), quick.median()) && slow.interval().low > quick.interval().high)
      device.inversions.push_back(
          {cases[smaller].problem, cases[quickest].problem, slow.median(), quick.median()});
  }
  std::ranges::sort(device.inversions, {},
                    [](const Inversion& one) { return one.larger_seconds / one.smaller_seconds; });
}

}  // namespace polykern::services
