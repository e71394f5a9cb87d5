#pragma once

#include <png.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <vector>

namespace polykern::test {

struct Picture {
  std::size_t width;
  std::size_t height;
  std::vector<std::uint8_t> rgb;
};

/// Any PNG, as libpng reads it. A warning, such as for a wrong checksum, counts as a failure.
inline Picture read_png(const std::filesystem::path& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&image, path.string().c_str()) == 0)
    throw std::runtime_error(image.message);
  image.format = PNG_FORMAT_RGB;
  Picture picture{image.width, image.height,
                  std::vector<std::uint8_t>(std::size_t{3} * image.width * image.height)};
  png_image_finish_read(&image, nullptr, picture.rgb.data(), 0, nullptr);
  if (image.warning_or_error != 0) throw std::runtime_error(image.message);
  return picture;
}

/// A PNG as another program would save it.
struct PngFile {
  unsigned width;
  int bits;
  int colour_type;
  std::vector<std::vector<png_byte>> rows;  ///< Packed as in the file.
  std::vector<png_color> palette{};
  std::vector<png_byte> palette_alpha{};
  std::optional<png_color_16> transparent{};
  bool interlaced = false;

  void save(const std::filesystem::path& path) const {
    std::FILE* file = std::fopen(path.string().c_str(), "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, width, rows.size(), bits, colour_type, interlaced ? 1 : 0, 0, 0);
    png_set_gAMA(png, info, 1);  // which must not change the samples
    if (!palette.empty()) png_set_PLTE(png, info, palette.data(), static_cast<int>(palette.size()));
    if (!palette_alpha.empty())
      png_set_tRNS(png, info, palette_alpha.data(), static_cast<int>(palette_alpha.size()), nullptr);
    if (transparent) png_set_tRNS(png, info, nullptr, 0, &*transparent);
    png_write_info(png, info);
    for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
      for (const std::vector<png_byte>& row : rows) png_write_row(png, row.data());
    }
    png_write_end(png, nullptr);
    png_destroy_write_struct(&png, &info);
    std::fclose(file);
  }
};

}  // namespace polykern::test
