#pragma once

#include <functional>
#include <polykern/life.hpp>

#include "host/io/life_text.hpp"

// Boards of which only some rows are ever in memory, for a board that is spread over machines.
namespace polykern::io {

/// Whether a row of a board of that height is wanted. The others are left dead, and their pages untouched.
using RowFilter = std::function<bool(std::size_t row, std::size_t height)>;

LifeBoard random_life_rows(std::size_t width, std::size_t height, std::uint32_t seed,
                           const RowFilter& wanted);
LifePattern load_life_rows(const std::filesystem::path& path, std::size_t width, std::size_t height,
                           const RowFilter& wanted, LifeOverrides overrides = {});

using LifeBandSink = std::function<void(const LifeBoard& band)>;

/// As `save_life`, with the size, rule and edges of `like` but the cells that `produce` gives its sink, in
/// bands from the top.
void save_life_bands(const std::filesystem::path& path, const LifePattern& like,
                     const std::function<void(const LifeBandSink&)>& produce);

}  // namespace polykern::io
