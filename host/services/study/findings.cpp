#include "host/services/study/findings.hpp"

#include <fmt/core.h>

#include <map>

#include "runtime/core/text.hpp"

namespace polykern::services {

std::string describe_ratio(const Samples& above, const Samples& below, std::string_view quality) {
  if (!clearly_differ(above, below)) return fmt::format("about as {}", quality);
  return fmt::format("{:.2f}x as {}", above.median() / below.median(), quality);
}

std::string describe_overhead(const Samples& kernel, const Samples& total) {
  if (!clearly_quicker(kernel, total)) return "too little to measure";
  return fmt::format("{:.0f}%", 100 * (1 - kernel.median() / total.median()));
}

std::string describe_extremes(const std::vector<std::pair<std::string, Samples>>& arms) {
  std::multimap<double, std::size_t> by_time;
  for (std::size_t arm = 0; arm < arms.size(); ++arm) by_time.emplace(arms[arm].second.median(), arm);
  const auto& [quickest, least] = arms[by_time.begin()->second];
  std::vector<std::string> level;
  std::string slowest;
  for (const auto& [seconds, arm] : by_time) {
    const auto& [name, times] = arms[arm];
    if (clearly_quicker(least, times)) {
      slowest = fmt::format("{} takes {}", name, describe_ratio(times, least, "long"));
    } else {
      level.push_back(name);
    }
  }
  if (slowest.empty()) return "none is quicker than another beyond the noise";
  if (level.size() == 1) return fmt::format("the quickest is {}; {}", quickest, slowest);
  return fmt::format("the quickest, level within the noise, are \"{}\"; {}", core::joined(level, "\" and \""),
                     slowest);
}

}  // namespace polykern::services
