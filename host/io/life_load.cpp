#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/io/life_parts.hpp"
#include "host/io/life_text.hpp"
#include "host/io/npy.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

namespace fs = std::filesystem;
using io::LifeExtent;

constexpr LifeExtent kDefaultBoard{1024, 1024};
// A file's header alone may not allocate gigabytes: a larger board needs its size from the caller too.
constexpr std::int64_t kMostUnaskedCells = std::int64_t{1} << 30;

struct Bounds {
  std::int64_t left = INT64_MAX;
  std::int64_t top = INT64_MAX;
  std::int64_t right = INT64_MIN;
  std::int64_t bottom = INT64_MIN;

  void include(std::int64_t x, std::int64_t y, std::int64_t length) {
    *this = {std::min(left, x), std::min(top, y), std::max(right, x + length), std::max(bottom, y + 1)};
  }
  LifeExtent extent() const { return left > right ? LifeExtent() : LifeExtent{right - left, bottom - top}; }
};

bool fits(LifeExtent pattern, LifeExtent board) {
  return pattern.width <= board.width && pattern.height <= board.height;
}

// As in Golly, cell n div 2 is the middle of a pattern and of a board.
template <class Length>
Length margin_before(Length pattern, Length board) {
  return board / 2 - pattern / 2;
}

io::LifeOutline outline_for(const fs::path& path, LifeExtent pattern, LifeExtent board,
                            const io::LifeHeader& header) {
  if (!fits(pattern, board)) {
    throw InputError(fmt::format("{}: the pattern needs a board size of {}x{}, and the board is {}x{}",
                                 path.string(), pattern.width, pattern.height, board.width, board.height));
  }
  return {static_cast<std::size_t>(board.width), static_cast<std::size_t>(board.height), header.rule,
          header.edges};
}

// Draws rows of the whole board wherever a strip has them.
class Canvas {
 public:
  explicit Canvas(const io::LifeStrip& strip) : strip_(strip), words_(strip.board.words().write()) {}

  bool has(std::size_t row) const {
    return strip_.rows.index_of(row, strip_.whole.height) < strip_.rows.count;
  }

  template <class Paint>
  void draw(std::size_t row, const Paint& paint) const {
    const std::size_t height = strip_.whole.height;
    for (std::size_t index = strip_.rows.index_of(row, height); index < strip_.rows.count; index += height)
      paint(&words_[index * strip_.board.words().shape()[1]]);
  }

 private:
  const io::LifeStrip& strip_;
  HostView<std::uint32_t> words_;
};

io::LifeStrip load_npy(const fs::path& path, std::optional<LifeExtent> asked,
                       const io::LifeRowChooser& choose) {
  io::NpyReader reader(path);
  if (reader.shape().size() != 2) {
    throw InputError(fmt::format("{}: a board has two dimensions, not the shape {}", path.string(),
                                 core::describe(reader.shape())));
  }
  const std::size_t height = reader.shape()[0];
  const std::size_t width = reader.shape()[1];
  const LifeExtent stored{static_cast<std::int64_t>(width), static_cast<std::int64_t>(height)};
  const io::LifeStrip strip =
      io::empty_life_strip(outline_for(path, stored, asked.value_or(stored), {}), choose);
  const Canvas canvas(strip);
  const std::size_t left = margin_before(width, strip.whole.width);
  const std::size_t top = margin_before(height, strip.whole.height);
  const std::size_t band = ceil_div(core::kMiB, std::max<std::size_t>(width, 1));
  for (std::size_t first = 0; first < height && width != 0;) {
    if (!canvas.has(top + first)) {
      ++first;
      continue;
    }
    const std::size_t rows = std::min(band, height - first);
    const auto cells = reader.read_rows(first, rows, DType::u8).as<std::uint8_t>().read();
    for (std::size_t y = 0; y < rows; ++y) {
      canvas.draw(top + first + y, [&](std::uint32_t* row) {
        for (std::size_t x = 0; x < width; ++x) {
          const std::uint32_t cell = cells[y * width + x];
          if (cell > 1) {
            throw InputError(fmt::format("{}: the cell in row {}, column {} is {}, not 0 or 1", path.string(),
                                         first + y, x, cell));
          }
          row[(left + x) / 32] |= cell << (left + x) % 32;
        }
      });
    }
    first += rows;
  }
  return strip;
}

LifeExtent board_named_by(const fs::path& path, const io::LifeHeader& header) {
  const LifeExtent grid = header.grid;
  if (grid.width == 0) return kDefaultBoard;
  if (grid.width <= kMostUnaskedCells / grid.height) return grid;
  throw InputError(
      fmt::format("{}: it names a board of {}x{}, over a billion cells; give that size if you mean it",
                  path.string(), grid.width, grid.height));
}

// Reads the file twice: to measure the pattern before any memory is taken, and then to draw it.
io::LifeStrip load_text(const fs::path& path, std::optional<LifeExtent> asked,
                        const io::LifeRowChooser& choose, io::LifeOverrides overrides) {
  Bounds live;
  const io::LifeHeader header =
      io::scan_life_text(path, overrides, [&](auto x, auto y, auto length) { live.include(x, y, length); });
  const LifeExtent size = asked ? *asked : board_named_by(path, header);
  const LifeExtent claimed = header.claimed.value_or(LifeExtent());
  const bool claim_holds = header.claimed && fits({live.right, live.bottom}, claimed);
  const Bounds frame = claim_holds ? Bounds{0, 0, claimed.width, claimed.height} : live;
  const io::LifeStrip strip = io::empty_life_strip(outline_for(path, frame.extent(), size, header), choose);
  if (live.extent().width == 0) return strip;

  std::int64_t right = margin_before(frame.extent().width, size.width) - frame.left;
  std::int64_t down = margin_before(frame.extent().height, size.height) - frame.top;
  if (header.corner && fits(header.grid, size)) {
    right = size.width / 2 + header.corner->first;
    down = size.height / 2 + header.corner->second;
  }
  const Canvas canvas(strip);
  io::scan_life_text(path, overrides, [&](std::int64_t x, std::int64_t y, std::int64_t length) {
    if (x + right < 0 || y + down < 0 || !fits({x + right + length, y + down + 1}, size))
      throw InputError(
          fmt::format("its position puts these cells off the {}x{} board", size.width, size.height));
    canvas.draw(static_cast<std::size_t>(y + down), [&](std::uint32_t* row) {
      for (std::int64_t column = x + right; column < x + right + length; ++column)
        row[column / 32] |= 1U << column % 32;
    });
  });
  return strip;
}

}  // namespace

LifePattern load_life(const fs::path& path, std::size_t width, std::size_t height) {
  const io::LifeStrip all = io::load_life_strip(path, width, height, nullptr);
  return {all.board, all.whole.rule, all.whole.edges};
}

io::LifeStrip io::load_life_strip(const fs::path& path, std::size_t width, std::size_t height,
                                  const LifeRowChooser& choose, LifeOverrides overrides) {
  std::optional<LifeExtent> asked;
  if (width != 0 || height != 0) {
    check_life_size(width, height);
    asked = {static_cast<std::int64_t>(width), static_cast<std::int64_t>(height)};
  }
  return is_typed_array_file(path) ? load_npy(path, asked, choose)
                                   : load_text(path, asked, choose, overrides);
}

}  // namespace polykern
