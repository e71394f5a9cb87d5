// Files of arrays, pictures and boards.
#include <zlib.h>

#include <algorithm>
#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/io/png_reader.hpp"
#include "host/io/records.hpp"
#include "tests/fuzz/targets.hpp"

namespace polykern::test::fuzz {
namespace {

bool same(const AnyArray& one, const AnyArray& other) {
  return one.dtype() == other.dtype() && one.shape() == other.shape() &&
         std::ranges::equal(one.read_bytes(), other.read_bytes());
}

void npy(std::string_view bytes) {
  const std::filesystem::path file = scratch_file("in.npy", bytes);
  const std::filesystem::path copy = scratch_file("out.npy");
  if (const auto loaded = io::load_array_or_records(file);
      const auto* records = std::get_if<io::Records>(&loaded)) {
    return require_round_trip([&] {
      io::save_together({{copy, records->bytes, records->descr}});
      return same(std::get<io::Records>(io::load_array_or_records(copy)).bytes, records->bytes);
    });
  }
  const AnyArray array = load(file);
  accepted([&] { load<std::int16_t>(file); });
  accepted([&] { load_life(file); });
  require_round_trip([&] {
    save(copy, array);
    return same(load(copy), array);
  });
}

// No fuzzer finds a checksum. A chunk is its length, its type, its data and the CRC of the last two.
std::string with_right_crcs(std::string png) {
  constexpr std::size_t kSignatureBytes = 8, kWord = 4;
  for (std::size_t at = kSignatureBytes; at + 3 * kWord <= png.size();) {
    std::size_t length = 0;
    for (const unsigned char byte : png.substr(at, kWord)) length = length << 8 | byte;
    if (length > png.size() - at - 3 * kWord) break;
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(&png[at + kWord]), kWord + length);
    at += 3 * kWord + length;
    for (std::size_t byte = 0; byte < kWord; ++byte) png[at - 1 - byte] = static_cast<char>(crc >> 8 * byte);
  }
  return png;
}

void png(std::string_view bytes) {
  const std::filesystem::path file = scratch_file("in.png", with_right_crcs(std::string(bytes)));
  io::text_in_png(file, "polykern");
  const AnyArray picture = io::decode_png(file);
  require_round_trip([&] {
    io::save_together({{scratch_file("out.png"), picture}}, io::argument_extensions());
    return same(io::decode_png(scratch_file("out.png")), picture);
  });
}

void text(std::string_view bytes) {
  const std::filesystem::path file = scratch_file("in.csv", bytes);
  const AnyArray table = io::load_table(file);
  accepted([&] { load<std::int64_t>(file); });
  require_round_trip([&] {
    save(scratch_file("out.tsv"), table);
    const AnyArray again = io::load_table(scratch_file("out.tsv"));
    return again.shape() == table.shape() && difference(again, table, {0, 0}).count == 0;
  });
}

void life(std::string_view bytes) {
  const LifePattern pattern = load_life(scratch_file("in.rle", bytes), 70, 41);
  require_round_trip([&] {
    save_life(scratch_file("out.rle"), pattern);
    const LifePattern again = load_life(scratch_file("out.rle"), 70, 41);
    return same(again.board.words(), pattern.board.words()) &&
           again.rule.value_or(LifeRule()) == pattern.rule.value_or(LifeRule());
  });
}

const Registration kArrays{{"life", life}, {"npy", npy}, {"png", png}, {"text", text}};

}  // namespace
}  // namespace polykern::test::fuzz
