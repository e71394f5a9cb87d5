#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>

#include "runtime/os/files.hpp"

namespace polykern::io {

constexpr std::size_t kLongestPngSide = std::size_t{1} << 28;

struct PngPixels {
  std::size_t channels;  ///< Grey, grey and alpha, RGB or RGBA.
  std::size_t bits;      ///< Of each. Sixteen are big-endian, and of single bits the leftmost is the highest.

  /// Stores differences between neighbours, which suits gradients. Flat colours pack better without.
  bool is_continuous = false;

  static const PngPixels rgb8;
  static const PngPixels grey1;
};
inline constexpr PngPixels PngPixels::rgb8{3, 8};
inline constexpr PngPixels PngPixels::grey1{1, 1};

/// Throws InputError if a PNG cannot have such sides.
void check_png_size(const std::filesystem::path& path, std::size_t width, std::size_t height);

/// Writes a PNG from top to bottom, in bands of any height. The file appears on `commit`.
///
/// libpng compresses on one thread, so this deflates blocks of rows apart, on all cores, and joins them into
/// one zlib stream. Each thread holds one block, whatever the size of the image.
class PngWriter {
 public:
  /// Fills every byte of one row, given its index within the band. It is called from many threads at once.
  using RowPainter = std::function<void(std::size_t row, std::span<std::uint8_t> bytes)>;

  /// `texts` are UTF-8, by keyword.
  PngWriter(const std::filesystem::path& path, std::size_t width, std::size_t height, PngPixels pixels,
            const std::map<std::string, std::string>& texts = {});

  void write_rows(std::size_t count, const RowPainter& paint);
  void commit();

 private:
  std::size_t row_bytes_;
  std::size_t filter_distance_;  // to the byte that each is stored as a difference from; 0 for none
  std::size_t rows_left_;
  std::uint32_t adler_ = 1;  // zlib's checksum of the rows so far
  os::AtomicFile file_;
};

}  // namespace polykern::io
