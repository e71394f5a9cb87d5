#pragma once

#include <polykern/argument.hpp>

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

}  // namespace polykern::services
