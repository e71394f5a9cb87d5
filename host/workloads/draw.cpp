#include "host/workloads/draw.hpp"

#include <fmt/core.h>

namespace polykern::workloads {
namespace {

constexpr std::size_t kSecondOfPair = 2;  // a bit of the index
constexpr double kDeepestCut = 3;

}  // namespace

PairedDraw::PairedDraw(const Settings& given, const Draw& draw)
    : given_(given), draw_(draw), dice_(draw.seed, draw.index & ~kSecondOfPair) {}

void PairedDraw::choose(const std::string& name, const std::vector<std::string>& values) {
  const std::string& value = values[dice_.below(values.size())];
  if (!given_.has(name)) drawn_.set(name, {value});
}

// Half are round numbers, of three significant bits, which is where fast paths are.
double PairedDraw::draw_extent(const Extent& extent) {
  const double drawn = dice_.log_uniform(extent.least, extent.most);
  const double unit = dice_.chance(0.5) ? std::max(1.0, std::ldexp(1.0, std::ilogb(drawn) - 2)) : 1;
  return std::clamp(unit * std::round(drawn / unit), extent.least, extent.most);
}

Settings PairedDraw::with_extents(const std::vector<Extent>& extents, const Limits& limits,
                                  const Cost& cost) {
  const auto is_allowed = [&](const std::vector<double>& values) {
    return cost(values) <= limits.most && (cost(values) > limits.least_large) == draw_.large;
  };
  const std::size_t cut = dice_.below(extents.size());
  for (;;) {
    std::vector<double> larger;
    for (const Extent& extent : extents) larger.push_back(draw_extent(extent));
    std::vector<double> smaller = larger;
    smaller[cut] = std::ceil(larger[cut] / dice_.log_uniform(1, kDeepestCut)) - 1;
    if (smaller[cut] < extents[cut].least || !is_allowed(larger) || !is_allowed(smaller)) continue;

    const std::vector<double>& values = (draw_.index & kSecondOfPair) != 0 ? smaller : larger;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const std::string& name = extents[axis].name;
      drawn_.set(name,
                 {fmt::format("{}{}{:.0f}", drawn_.text(name), drawn_.has(name) ? "x" : "", values[axis])});
    }
    return drawn_;
  }
}

}  // namespace polykern::workloads
