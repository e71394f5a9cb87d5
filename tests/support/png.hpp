#pragma once

#include <png.h>

#include <cstdint>
#include <filesystem>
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
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0) throw std::runtime_error(image.message);
  image.format = PNG_FORMAT_RGB;
  Picture picture{image.width, image.height,
                  std::vector<std::uint8_t>(std::size_t{3} * image.width * image.height)};
  png_image_finish_read(&image, nullptr, picture.rgb.data(), 0, nullptr);
  if (image.warning_or_error != 0) throw std::runtime_error(image.message);
  return picture;
}

}  // namespace polykern::test
