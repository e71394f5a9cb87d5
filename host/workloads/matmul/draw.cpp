#include <fmt/core.h>

#include <array>
#include <cmath>

#include "host/workloads/draw.hpp"
#include "host/workloads/matmul/workload.hpp"

namespace polykern::workloads::matmul {
namespace {

constexpr double kShortestDrawn = 8;
constexpr double kLongestDrawn = 65536;
constexpr double kMostDrawnBytes = 1e9;

double draw_extent(Dice& dice, bool ragged) {
  for (;;) {
    const double drawn = dice.log_uniform(kShortestDrawn, kLongestDrawn);
    if (!ragged) return 8 * std::round(drawn / 8);
    if (std::fmod(std::round(drawn), 8) != 0) return std::round(drawn);
  }
}

}  // namespace

Settings draw_case(const Settings& settings, const Draw& draw) {
  const double least_large = draw.for_gpu ? 10e9 : 0.2e9;
  const double most_operations = draw.for_gpu ? 2e12 : 20e9;
  const auto element_bytes = static_cast<double>(size_of(type_from(settings)));
  // The kind of case comes first, so that extents which are refused do not make some kinds rarer.
  Dice dice(draw.seed, draw.index);
  const std::array ragged{dice.chance(0.5), dice.chance(0.5), dice.chance(0.5)};
  const char* transpose = dice.chance(0.3) ? std::array{"a", "b", "both"}.at(dice.below(3)) : "none";
  const bool batched = dice.chance(0.15);
  const bool thin = dice.chance(0.2) && !draw.large;  // a large one would not fit the limit on bytes
  const bool one_row = dice.chance(0.5);
  for (;;) {
    const double batch = batched ? std::round(dice.log_uniform(2, 512)) : 1;
    const double m = thin && one_row ? 1 : draw_extent(dice, ragged[0]);
    const double n = thin && !one_row ? 1 : draw_extent(dice, ragged[1]);
    const double k = draw_extent(dice, ragged[2]);
    const double operations = 2 * batch * m * n * k;
    if ((operations > least_large) != draw.large || operations > most_operations ||
        batch * (m * k + k * n + m * n) * element_bytes > kMostDrawnBytes)
      continue;
    return {{"size", fmt::format("{:.0f}x{:.0f}x{:.0f}", m, n, k)},
            {"batch", fmt::format("{:.0f}", batch)},
            {"transpose", transpose}};
  }
}

}  // namespace polykern::workloads::matmul
