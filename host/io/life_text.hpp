#pragma once

#include <functional>
#include <polykern/life.hpp>

namespace polykern::io {

/// No board has a longer side, so no pattern may claim one.
constexpr std::int64_t kMostLifeSide = std::int64_t{1} << 30;

struct LifeExtent {
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// What a pattern file says beside its cells.
struct LifeHeader {
  std::optional<LifeRule> rule;
  std::optional<LifeEdges> edges;
  LifeExtent grid;                    ///< From a rule's suffix, such as ":T30,20".
  std::optional<LifeExtent> claimed;  ///< A rectangle from (0, 0), which may be wrong.
  std::optional<std::pair<std::int64_t, std::int64_t>> corner;  ///< Where (0, 0) is, from the grid's middle.
};

/// What the caller will replace, so that the file may name any.
struct LifeOverrides {
  bool rule = false;
  bool edges = false;
};

/// Hears of `length` live cells, from (x, y) rightwards.
using LifeRunSink = std::function<void(std::int64_t x, std::int64_t y, std::int64_t length)>;

/// Reads RLE, plaintext, Life 1.05 or Life 1.06, keeping no cell. Throws InputError with the file and line.
LifeHeader scan_life_text(const std::filesystem::path& path, LifeOverrides overrides,
                          const LifeRunSink& sink);

/// Reads a rule that may end in a topology, as in "B3/S23:T30,20".
void parse_life_rule(std::string_view text, LifeOverrides overrides, LifeHeader& header);

}  // namespace polykern::io
