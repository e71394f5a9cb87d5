#pragma once

#include <polykern/argument.hpp>

#include "runtime/source/syntax.hpp"

// Arguments that are images or pictures.
namespace polykern::services {

/// Changes the format as words such as "bgra,normalized" or "rgb565" say.
ImageFormat with_format_words(ImageFormat format, std::string_view words);

/// A picture's channels, which are red first and alpha last, in the image's order.
AnyArray in_image_order(const AnyArray& picture, ImageFormat::Order order);
/// An image's array as one picture: channels in a PNG's order, and layers or slices one below another.
AnyArray as_picture(const AnyArray& array, const ImageFormat& format);

/// u8 of shape (..., 4) as a 32-bit integer for each pixel, with the same bytes, and back.
AnyArray packed_pixels(const AnyArray& channels, DType type);
AnyArray unpacked_pixels(const AnyArray& pixels);

/// Whether the kernel takes that image's elements as floats. The first read_image or write_image call on it
/// decides, in the kernel or in a function that it is passed to.
bool reads_as_floats(source::NodeSpan file, const std::string& kernel, std::size_t parameter);

}  // namespace polykern::services
