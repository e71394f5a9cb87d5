#include "host/io/png.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <polykern/error.hpp>
#include <string>
#include <utility>
#include <vector>

#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kBlockBytes = 512 * core::kKiB;
constexpr std::size_t kLongestRowBytes = core::kGiB;  // keeps a row inside one chunk
constexpr int kLevel = 3;                             // the best of zlib's fast levels
constexpr std::string_view kZlibHeader = "\x78\x5e";
constexpr std::string_view kLastDeflateBlock = "\x03\x00"sv;  // empty

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string chunk(std::string_view type, std::string_view data) {
  std::string bytes = big_endian(data.size()).append(type).append(data);
  return bytes += big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()) + 4, bytes.size() - 4));
}

// Deflate blocks that end on a byte and refer to nothing before them, so they can follow any others.
std::string deflate_apart(std::span<std::uint8_t> bytes) {
  constexpr int kMemoryLevel = 8;
  constexpr std::size_t kFlushBytes = 16;
  z_stream stream{};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw OutOfMemoryError("there is too little memory to compress a PNG");
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  std::string packed(deflateBound(&stream, bytes.size()) + kFlushBytes, '\0');
  stream.next_in = bytes.data();
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0)
    throw Error("zlib failed to compress a PNG");
  packed.resize(stream.total_out);
  return packed;
}

struct Block {
  std::string chunk;
  uLong adler = 1;
  std::size_t raw_bytes = 0;
};

// Each row starts with its filter: 0 for none, or 1 for differences from the left.
Block compress_rows(std::size_t first, std::size_t count, std::size_t row_bytes, std::size_t filter_distance,
                    const PngWriter::RowPainter& paint) {
  std::vector<std::uint8_t> raw(count * (1 + row_bytes));
  for (std::size_t row = 0; row < count; ++row) {
    const std::span bytes = std::span(raw).subspan(row * (1 + row_bytes) + 1, row_bytes);
    paint(first + row, bytes);
    if (filter_distance == 0) continue;
    raw[row * (1 + row_bytes)] = 1;
    for (std::size_t at = row_bytes; at-- > filter_distance;) bytes[at] -= bytes[at - filter_distance];
  }
  return {chunk("IDAT", deflate_apart(raw)), adler32_z(1, raw.data(), raw.size()), raw.size()};
}

std::size_t checked_row_bytes(const std::filesystem::path& path, std::size_t width, std::size_t height,
                              PngPixels pixels) {
  check_png_size(path, width, height);
  const std::size_t bytes = ceil_div(width * pixels.channels * pixels.bits, 8);
  if (bytes <= kLongestRowBytes) return bytes;
  throw InputError(fmt::format("cannot write {}: a PNG's rows may have up to {}", path.string(),
                               describe_bytes(kLongestRowBytes)));
}

}  // namespace

void check_png_size(const std::filesystem::path& path, std::size_t width, std::size_t height) {
  if (std::min(width, height) != 0 && std::max(width, height) <= kLongestPngSide) return;
  throw InputError(fmt::format("cannot write {}: a PNG's sides must be from 1 to {} pixels, not {}x{}",
                               path.string(), kLongestPngSide, width, height));
}

PngWriter::PngWriter(const std::filesystem::path& path, std::size_t width, std::size_t height,
                     PngPixels pixels, const std::map<std::string, std::string>& texts)
    : row_bytes_(checked_row_bytes(path, width, height, pixels)),
      filter_distance_(pixels.is_continuous ? ceil_div(pixels.channels * pixels.bits, 8) : 0),
      rows_left_(height),
      file_(path) {
  constexpr std::array<char, 4> kColourTypes{0, 4, 2, 6};
  // Bit depth and colour type; then deflate, the standard filters and no interlacing.
  const std::string layout{static_cast<char>(pixels.bits), kColourTypes.at(pixels.channels - 1), 0, 0, 0};
  file_.write("\x89PNG\r\n\x1a\n" +
              chunk("IHDR", big_endian(width).append(big_endian(height)).append(layout)));
  // The zeros end the keyword, and say that there is no compression, language or translation.
  for (const auto& [keyword, text] : texts)
    file_.write(chunk("iTXt", std::string(keyword).append(5, '\0').append(text)));
  file_.write(chunk("IDAT", kZlibHeader));
}

void PngWriter::write_rows(std::size_t count, const RowPainter& paint) {
  if (count > rows_left_) throw std::logic_error("more rows were written than the PNG has");
  const std::size_t block_rows = ceil_div(kBlockBytes, 1 + row_bytes_);
  std::vector<std::optional<Block>> waiting(ceil_div(count, block_rows));  // for those before them
  std::size_t written = 0;
  std::mutex mutex;
  cpu::parallel_for(waiting.size(), {.schedule = cpu::Schedule::dynamic}, [&](std::size_t index) {
    const std::size_t first = index * block_rows;
    Block compressed =
        compress_rows(first, std::min(block_rows, count - first), row_bytes_, filter_distance_, paint);
    const std::scoped_lock lock(mutex);
    waiting[index] = std::move(compressed);
    for (; written < waiting.size() && waiting[written]; ++written) {
      const Block block = *std::exchange(waiting[written], std::nullopt);
      file_.write(block.chunk);
      adler_ = static_cast<std::uint32_t>(
          adler32_combine(adler_, block.adler, static_cast<z_off_t>(block.raw_bytes)));
    }
  });
  rows_left_ -= count;
}

void PngWriter::commit() {
  if (rows_left_ != 0) throw std::logic_error("fewer rows were written than the PNG has");
  file_.write(chunk("IDAT", std::string(kLastDeflateBlock) + big_endian(adler_)) + chunk("IEND", ""));
  file_.commit();
}

}  // namespace polykern::io
