#include "host/io/png.hpp"

#include <algorithm>
#include <polykern/error.hpp>
#include <random>

#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/png.hpp"

namespace polykern::test {
namespace {

std::vector<std::uint8_t> noise(std::size_t count) {
  std::minstd_rand random(1);
  std::vector<std::uint8_t> bytes(count);
  for (std::size_t index = 0; index < count; ++index)
    bytes[index] = index < count / 2 ? random() >> 8 : index / 999;
  return bytes;
}

void write_band(io::PngWriter& writer, std::size_t rows, const std::uint8_t* pixels) {
  writer.write_rows(rows, [&](std::size_t row, std::span<std::uint8_t> bytes) {
    std::copy_n(pixels + row * bytes.size(), bytes.size(), bytes.begin());
  });
}

TEST_CASE("libpng reads back a colour image written in uneven bands") {
  const TemporaryFolder folder;
  for (const auto& [width, height] : {std::pair<std::size_t, std::size_t>{1, 1}, {1021, 997}, {200003, 3}}) {
    const auto pixels = noise(3 * width * height);
    io::PngWriter writer(folder / "a.png", width, height, io::PngPixels::rgb8);
    write_band(writer, height / 5, pixels.data());
    write_band(writer, height - height / 5, pixels.data() + height / 5 * 3 * width);
    writer.commit();
    const Picture picture = read_png(folder / "a.png");
    CHECK(picture.width == width);
    CHECK(std::ranges::equal(picture.rgb, pixels));
  }
}

TEST_CASE("libpng reads back an image of one bit a pixel") {
  const TemporaryFolder folder;
  io::PngWriter writer(folder / "a.png", 9, 2, io::PngPixels::grey1);
  write_band(writer, 2, std::vector<std::uint8_t>{0x80, 0x80, 0x41, 0x00}.data());
  writer.commit();
  const Picture picture = read_png(folder / "a.png");
  std::string drawn;
  for (std::size_t at = 0; at < picture.rgb.size(); at += 3) drawn += picture.rgb[at] == 255 ? '#' : '.';
  CHECK(drawn == "#.......#.#.....#.");
}

TEST_CASE("a PNG that fails midway leaves the old file") {
  const TemporaryFolder folder;
  const auto path = folder.write("a.png", "old");
  io::PngWriter writer(path, 1000, 1000, io::PngPixels::rgb8);
  const auto paint = [](std::size_t row, std::span<std::uint8_t>) {
    if (row == 700) throw Cancelled("stopped");
  };
  check_refuses<Cancelled>([&] { writer.write_rows(1000, paint); }, {"stopped"});
  check_refuses<std::logic_error>([&] { writer.commit(); }, {"fewer rows"});
  check_refuses<InputError>([&] { const io::PngWriter empty(path, 0, 5, io::PngPixels::rgb8); }, {"0x5"});
  CHECK(contents_of(path) == "old");
}

}  // namespace
}  // namespace polykern::test
