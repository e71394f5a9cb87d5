#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <polykern/life.hpp>

#include "host/io/formats.hpp"
#include "host/io/life_parts.hpp"
#include "host/io/npy.hpp"
#include "host/io/png.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern {
namespace {

namespace fs = std::filesystem;

using Producer = std::function<void(const io::LifeBandSink&)>;

class Rows {
 public:
  explicit Rows(const LifeBoard& board)
      : words_(board.words().read()), width_(board.width()), pitch_(board.words().shape()[1]) {}

  std::uint32_t word(std::size_t x, std::size_t y) const { return words_[y * pitch_ + x / 32]; }
  bool alive(std::size_t x, std::size_t y) const { return (word(x, y) >> x % 32 & 1) != 0; }

  // The first column after x whose cell differs from x's, or the width.
  std::size_t end_of_run(std::size_t x, std::size_t y) const {
    const std::uint32_t flip = alive(x, y) ? ~0U : 0;
    for (; x < width_; x += 32 - x % 32) {
      const std::uint32_t others = (word(x, y) ^ flip) >> x % 32;
      if (others != 0) return std::min(width_, x + static_cast<std::size_t>(std::countr_zero(others)));
    }
    return width_;
  }

 private:
  HostView<const std::uint32_t> words_;
  std::size_t width_;
  std::size_t pitch_;
};

// The header names the whole board, so that reading the file back changes nothing.
void save_rle(const fs::path& path, const io::LifeOutline& whole, const Producer& produce) {
  constexpr std::size_t kLongestLine = 70;
  const std::size_t width = whole.width;
  const std::size_t height = whole.height;
  os::AtomicFile file(path);
  std::string text = fmt::format("#CXRLE Pos=-{2},-{3}\nx = {0}, y = {1}, rule = {4}:{5}{0},{1}\n", width,
                                 height, width / 2, height / 2, whole.rule.value_or(LifeRule()).text(),
                                 whole.edges == LifeEdges::dead ? 'P' : 'T');
  std::size_t line = 0;
  const auto put = [&](std::size_t count, char tag) {
    const std::string run = (count == 1 ? "" : std::to_string(count)) + tag;
    if ((line += run.size()) > kLongestLine) {
      text += '\n';
      line = run.size();
    }
    text += run;
    if (text.size() > core::kMiB) file.write(std::exchange(text, {}));
  };
  std::size_t rows_ended = 0;  // since the last cell was written
  produce([&](const LifeBoard& band) {
    const Rows rows(band);
    for (std::size_t y = 0; y < band.height(); ++y, ++rows_ended) {
      for (std::size_t x = 0, end = 0; x < width; x = end) {
        end = rows.end_of_run(x, y);
        if (end == width && !rows.alive(x, y)) break;
        if (rows_ended != 0) put(std::exchange(rows_ended, 0), '$');
        put(end - x, rows.alive(x, y) ? 'o' : 'b');
      }
    }
  });
  put(1, '!');
  file.write(text + '\n');
  file.commit();
}

void save_png(const fs::path& path, const io::LifeOutline& whole, const Producer& produce) {
  io::PngWriter writer(path, whole.width, whole.height, io::PngPixels::grey1);
  produce([&](const LifeBoard& band) {
    const Rows rows(band);
    writer.write_rows(band.height(), [&](std::size_t y, std::span<std::uint8_t> bytes) {
      std::ranges::fill(bytes, 0);
      for (std::size_t x = 0; x < whole.width; ++x) bytes[x / 8] |= rows.alive(x, y) ? 0x80 >> x % 8 : 0;
    });
  });
  writer.commit();
}

void save_npy(const fs::path& path, const io::LifeOutline& whole, const Producer& produce) {
  io::NpyWriter writer(path, DType::u8, {whole.height, whole.width});
  std::vector<std::byte> cells(whole.width);
  produce([&](const LifeBoard& band) {
    const Rows rows(band);
    for (std::size_t y = 0; y < band.height(); ++y) {
      for (std::size_t x = 0; x < cells.size(); ++x) cells[x] = std::byte{rows.alive(x, y)};
      writer.write(cells);
    }
  });
  writer.commit();
}

}  // namespace

void io::save_life_bands(const fs::path& path, const LifeOutline& whole, const Producer& produce) {
  check_output(path, {".rle", ".png", ".npy"});
  const std::string extension = extension_of(path);
  (extension == ".rle" ? save_rle : extension == ".png" ? save_png : save_npy)(path, whole, produce);
}

void save_life(const fs::path& path, const LifePattern& pattern) {
  io::save_life_bands(path, {pattern.board.width(), pattern.board.height(), pattern.rule, pattern.edges},
                      [&](const io::LifeBandSink& sink) { sink(pattern.board); });
}

}  // namespace polykern
