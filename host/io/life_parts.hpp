#pragma once

#include <functional>
#include <polykern/life.hpp>

#include "host/io/life_text.hpp"

// Boards of which only some rows are ever in memory, for a board that is spread over machines.
namespace polykern::io {

/// A pattern without its cells.
struct LifeOutline {
  std::size_t width;
  std::size_t height;
  std::optional<LifeRule> rule{};
  std::optional<LifeEdges> edges{};
};

/// `count` rows from `first` on. After the board's last row comes its first again.
struct LifeRows {
  std::size_t first;
  std::size_t count;

  /// Where a row of the board first occurs among these; `count` or more if it does not.
  std::size_t index_of(std::size_t row, std::size_t height) const { return (row + height - first) % height; }
  LifeRows widened(std::size_t above, std::size_t below, std::size_t height) const {
    return {(first + height - above % height) % height, above + count + below};
  }
};

/// Some rows of a board, as a board of their own.
struct LifeStrip {
  LifeOutline whole;
  LifeRows rows;
  LifeBoard board;
};

/// Picks the rows to keep, once the board's size is known. An empty one keeps all.
using LifeRowChooser = std::function<LifeRows(const LifeOutline&)>;

/// Throws InputError unless a board can have these sides.
void check_life_size(std::size_t width, std::size_t height);

LifeStrip empty_life_strip(const LifeOutline& whole, const LifeRowChooser& choose);
LifeStrip random_life_strip(std::size_t width, std::size_t height, std::uint32_t seed,
                            const LifeRowChooser& choose);
LifeStrip load_life_strip(const std::filesystem::path& path, std::size_t width, std::size_t height,
                          const LifeRowChooser& choose, LifeOverrides overrides = {});

using LifeBandSink = std::function<void(const LifeBoard& band)>;

/// As `save_life`, with the cells that `produce` gives its sink, in bands from the top.
void save_life_bands(const std::filesystem::path& path, const LifeOutline& whole,
                     const std::function<void(const LifeBandSink&)>& produce);

}  // namespace polykern::io
