#include "host/io/picture.hpp"

#include <zlib.h>

#include <cmath>
#include <polykern/error.hpp>

#include "host/io/outputs.hpp"
#include "host/io/png_reader.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/png.hpp"

namespace polykern::test {
namespace {

using Levels = std::vector<double>;

Levels levels_of(const AnyArray& array) {
  const HostView<const double> values = array.converted(DType::f64).as<double>().read();
  return {values.begin(), values.end()};
}

TEST_CASE("every kind of PNG gives its samples, interlaced or not") {
  const std::vector<png_color> palette{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const std::vector<std::pair<PngFile, Levels>> cases{
      {{3, 1, PNG_COLOR_TYPE_GRAY, {{0b10100000}, {0b01000000}}}, {255, 0, 255, 0, 255, 0}},
      {{3, 2, PNG_COLOR_TYPE_GRAY, {{0b00011000}}}, {0, 85, 170}},
      {{2, 4, PNG_COLOR_TYPE_GRAY, {{0x1f}}}, {17, 255}},
      {{2, 16, PNG_COLOR_TYPE_GRAY, {{1, 2, 255, 0}}}, {258, 65280}},
      {{2, 8, PNG_COLOR_TYPE_GRAY, {{7, 9}}, {}, {}, png_color_16{.gray = 9}}, {7, 255, 9, 0}},
      {{1, 8, PNG_COLOR_TYPE_GRAY_ALPHA, {{10, 20}, {30, 40}}}, {10, 20, 30, 40}},
      {{2, 8, PNG_COLOR_TYPE_RGB, {{1, 2, 3, 4, 5, 6}}}, {1, 2, 3, 4, 5, 6}},
      {{2, 8, PNG_COLOR_TYPE_RGB, {{1, 2, 3, 4, 5, 6}}, {}, {}, png_color_16{0, 1, 2, 3}},
       {1, 2, 3, 0, 4, 5, 6, 255}},
      {{1, 16, PNG_COLOR_TYPE_RGBA, {{0, 1, 0, 2, 0, 3, 1, 0}}}, {1, 2, 3, 256}},
      {{2, 2, PNG_COLOR_TYPE_PALETTE, {{0b10000000}}, palette}, {7, 8, 9, 1, 2, 3}},
      {{2, 8, PNG_COLOR_TYPE_PALETTE, {{0, 1}}, palette, {128}}, {1, 2, 3, 128, 4, 5, 6, 255}}};
  const TemporaryFolder folder;
  for (auto [file, expected] : cases) {
    for (const bool interlaced : {false, true}) {
      file.interlaced = interlaced;
      file.save(folder / "a.png");
      const AnyArray decoded = io::decode_png(folder / "a.png");
      CHECK(decoded.shape()[0] == file.rows.size());
      CHECK(decoded.shape()[1] == file.width);
      CHECK(levels_of(decoded) == expected);
    }
  }
}

TEST_CASE("a picture gains channels and changes type, and says what it loses") {
  std::string notices;
  const auto convert = [&](const AnyArray& decoded, std::size_t channels, DType type) {
    return levels_of(io::convert_picture(decoded, channels,
                                         {type, [&](std::string_view text) { notices += text; }}, "a.png"));
  };
  const auto pixel = [](const std::vector<std::uint8_t>& samples) {
    return Array<std::uint8_t>::copy_of(samples, {1, 1, samples.size()});
  };
  CHECK(convert(pixel({51}), 4, DType::f64) == Levels{0.2, 0.2, 0.2, 1});
  CHECK(convert(pixel({1, 2}), 4, DType::u16) == Levels{257, 257, 257, 514});
  CHECK(convert(pixel({1, 2, 3}), 4, DType::i32) == Levels{1, 2, 3, 255});
  CHECK(convert(pixel({5, 5, 5, 255}), 1, DType::u8) == Levels{5});
  CHECK(notices.empty());
  CHECK(convert(pixel({1, 2, 3, 4}), 3, DType::u8) == Levels{1, 2, 3});
  CHECK(convert(Array<std::uint16_t>::copy_of(std::vector<std::uint16_t>{128, 129}, {1, 2, 1}), 1,
                DType::u8) == Levels{0, 1});
  check_mentions(notices, {"transparency", "16 bits"});
  check_refuses<InputError>([&] { convert(pixel({1, 2, 3}), 1, DType::u8); }, {"a.png", "colour"});
}

TEST_CASE("arrays are saved as pictures, all or none") {
  const TemporaryFolder folder;
  const auto saved = [&](const Levels& values, DType type, const Shape& shape) {
    io::save_together({{folder / "a.png", Array<double>::copy_of(values, shape).converted(type)}},
                      io::argument_extensions());
    return levels_of(io::decode_png(folder / "a.png"));
  };
  for (std::size_t channels = 1; channels <= 4; ++channels) {
    Levels values{1, 2, 3, 4, 5, 6, 7, 255};
    values.resize(2 * channels);
    for (const DType type : {DType::u8, DType::u16, DType::i32})
      CHECK(saved(values, type, {2, 1, channels}) == values);
  }
  CHECK(saved({258, 65535}, DType::i64, {1, 2}) == Levels{258, 65535});
  const Levels fractions{-1, 0.2, 2, NAN};
  CHECK(saved(fractions, DType::f32, {2, 2}) == Levels{0, 51, 255, 0});
  CHECK(io::count_clamped(Array<double>::copy_of(fractions)) == 3);
  check_refuses<InputError>([&] { saved({1, 2}, DType::u8, {2}); }, {"HEIGHTxWIDTH", "(2,)"});
  check_refuses<InputError>(
      [&] {
        io::save_together({{folder / "a.png", Array<int>({1, 1})},
                           {folder / "b.png", Array<int>::copy_of(std::vector{-1}, {1, 1})}},
                          io::argument_extensions());
      },
      {"b.png", "0 to 65535"});
  CHECK(io::decode_png(folder / "a.png").size() == 4);
}

TEST_CASE("a damaged PNG is refused, and one that lies about its size takes no memory") {
  const TemporaryFolder folder;
  PngFile{2, 8, PNG_COLOR_TYPE_GRAY, {{1, 2}, {3, 4}}}.save(folder / "a.png");
  const std::string good = contents_of(folder / "a.png");
  const auto refuses = [&](const std::string& bytes, std::string_view cause) {
    check_refuses<InputError>([&] { io::decode_png(folder.write("bad.png", bytes)); }, {"bad.png", cause});
  };
  for (std::size_t length = 4; length < good.size(); ++length)
    refuses(good.substr(0, length), "ends too soon");
  refuses("\xff\xd8\xff\xe0 a JPEG", "not a PNG");
  std::string huge = good;
  huge[17] = huge[21] = 0x7f;  // in the width and the height
  refuses(huge, "CRC");
  const uLong crc = crc32(0, reinterpret_cast<const Bytef*>(&huge[12]), 17);
  for (int byte = 0; byte < 4; ++byte) huge[29 + byte] = static_cast<char>(crc >> (24 - 8 * byte));
  refuses(huge, "too short for its");
}

}  // namespace
}  // namespace polykern::test
