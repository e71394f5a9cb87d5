#pragma once

#include <memory>
#include <polykern/io.hpp>

#include "host/io/png.hpp"

// Arrays as PNG pictures. One to four channels are grey, grey and alpha, RGB and RGBA. Floats span 0 to 1, u8
// and u16 their whole range, and other integers hold the samples as they are stored.
namespace polykern::io {

struct PictureShape {
  std::size_t height;
  std::size_t width;
  std::size_t channels;
};

/// Nothing unless the shape is (height, width), or (height, width, channels) with up to four.
std::optional<PictureShape> picture_shape(const Shape& shape);

/// What `decode_png` read from that file, with that many channels, in the type of `options`. Refuses to drop
/// colour, and gives a notice when alpha or bits are lost.
AnyArray convert_picture(const AnyArray& decoded, std::size_t channels, const LoadOptions& options,
                         const std::filesystem::path& path);

/// Throws InputError unless such an array is a picture.
void require_fits_png(const std::filesystem::path& path, DType type, const Shape& shape);
/// Floats take 8 bits, and integers 16 if they are u16 or one is above 255. The caller commits the file.
std::unique_ptr<PngWriter> write_picture(const std::filesystem::path& path, const AnyArray& array);
/// How many floats are NaN or outside 0 to 1, and so are clamped in a PNG.
std::size_t count_clamped(const AnyArray& array);

}  // namespace polykern::io
