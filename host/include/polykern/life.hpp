#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <polykern/call.hpp>
#include <polykern/device.hpp>
#include <polykern/expression.hpp>
#include <string>

namespace polykern {

/// Bit n of each is set if n live neighbours give birth, or let a cell survive. The default is Conway's.
struct POLYKERN_API LifeRule {
  std::uint16_t birth = 1U << 3;
  std::uint16_t survival = 1U << 2 | 1U << 3;

  /// "B36/S23", or "23/36" with survival first. Throws InputError, naming its kind, for any other rule.
  static LifeRule parse(std::string_view text);
  std::string text() const;
  bool operator==(const LifeRule& other) const = default;
};

enum class LifeEdges { torus, dead };

/// A board at a bit a cell. Copying the handle shares the cells.
class POLYKERN_API LifeBoard {
 public:
  /// An empty board. Each side is from 1 to 2^30.
  LifeBoard(std::size_t width, std::size_t height);
  /// Filled row by row with `rand() % 2` after `srand(seed)`, by glibc's generator on every platform.
  static LifeBoard random(std::size_t width, std::size_t height, std::uint32_t seed);

  std::size_t width() const { return width_; }
  std::size_t height() const { return words_.shape()[0]; }
  /// A row of words for each row of cells. Column x is bit x % 32 of word x / 32. Keep bits past the width 0.
  const Array<std::uint32_t>& words() const { return words_; }

 private:
  std::size_t width_;
  Array<std::uint32_t> words_;
};

/// The board of a matrix, whose cells are alive where it is not zero.
POLYKERN_API LifeBoard life_board(const Device& device, const Expression& cells);
/// A board as booleans, in shape (height, width).
POLYKERN_API Expression life_cells(const LifeBoard& board);

struct LifeOptions {
  LifeRule rule{};
  LifeEdges edges = LifeEdges::torus;
  CallOptions call{};
};

/// Makes `end` what `start` becomes after some generations, and returns its population. The two have one
/// size, and may be the same board.
POLYKERN_API std::uint64_t life_into(const Team& team, const LifeBoard& end, const LifeBoard& start,
                                     std::uint64_t generations, const LifeOptions& options = {});

/// A board, with what its file says of it.
struct LifePattern {
  LifeBoard board;
  std::optional<LifeRule> rule{};
  std::optional<LifeEdges> edges{};
};

/// Reads `.npy` or `.npz`, or else RLE, plaintext, Life 1.05 or Life 1.06, told apart by content, and centres
/// the pattern on a board. With a size of 0 by 0, the board is the one that the file names, else 1024 by
/// 1024.
POLYKERN_API LifePattern load_life(const std::filesystem::path& path, std::size_t width = 0,
                                   std::size_t height = 0);

/// Writes `.rle`, `.png` or `.npy`, by the extension. After a failure, an existing file is as it was.
POLYKERN_API void save_life(const std::filesystem::path& path, const LifePattern& pattern);

}  // namespace polykern
