#include "host/services/kernel/images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/services/kernel/argument_words.hpp"
#include "runtime/core/image_layout.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

using Order = ImageFormat::Order;

// Moves each pixel's channels between RGBA and the order, either way.
AnyArray reordered(const AnyArray& array, Order order, bool to_rgba) {
  if (order != Order::bgra && order != Order::argb) return array;
  using Places = std::array<std::size_t, 4>;
  const Places sources = order == Order::bgra ? Places{2, 1, 0, 3}
                         : to_rgba            ? Places{1, 2, 3, 0}
                                              : Places{3, 0, 1, 2};
  AnyArray result(array.dtype(), array.shape());
  const std::size_t bytes = size_of(array.dtype());
  const HostView<const std::byte> from = array.read_bytes();
  const HostView<std::byte> to = result.write_bytes();
  for (std::size_t index = 0; index < array.size(); ++index)
    std::copy_n(&from[(index - index % 4 + sources[index % 4]) * bytes], bytes, &to[index * bytes]);
  return result;
}

AnyArray with_same_bytes(const AnyArray& array, DType type, Shape shape) {
  AnyArray result(type, std::move(shape));
  std::ranges::copy(array.read_bytes(), result.write_bytes().begin());
  return result;
}

}  // namespace

ImageFormat with_format_words(ImageFormat format, std::string_view words) {
  const std::vector<std::string> packings(kPackingWords.begin(), kPackingWords.end());
  std::vector<std::string> orders;
  for (auto order = static_cast<int>(Order::r); order <= static_cast<int>(Order::depth); ++order)
    orders.emplace_back(core::order_name(static_cast<Order>(order)));
  for (const std::string& word : core::split(core::lower_case(words), ',')) {
    if (const auto order = std::ranges::find(orders, word); order != orders.end()) {
      format.order = static_cast<Order>(static_cast<int>(Order::r) + (order - orders.begin()));
    } else if (const auto packing = std::ranges::find(packings, word); packing != packings.end()) {
      format.packing = static_cast<ImageFormat::Packing>(1 + (packing - packings.begin()));
    } else if (word == "normalized" || word == "unnormalized") {
      format.normalized = word == "normalized";
    } else {
      throw InputError(fmt::format("in `image`, \"{}\" is none of {}, {}, normalized, unnormalized", word,
                                   core::joined(orders), core::joined(packings)));
    }
  }
  return format;
}

AnyArray in_image_order(const AnyArray& picture, Order order) { return reordered(picture, order, false); }

AnyArray as_picture(const AnyArray& array, const ImageFormat& format) {
  const std::size_t rank = core::image_rank(format);
  const std::size_t width = array.shape()[rank - 1];
  const std::size_t channels = array.shape().size() > rank ? array.shape().back() : 1;
  const AnyArray picture = reordered(array, format.order, true);
  return rank == 2 ? picture : picture.reshaped({array.size() / (width * channels), width, channels});
}

AnyArray packed_pixels(const AnyArray& channels, DType type) {
  const Shape& shape = channels.shape();
  if (shape.back() != 4)
    throw InputError("a pixel that is packed in 32 bits needs a last axis of 4 channels");
  return with_same_bytes(channels, type, {shape.begin(), shape.end() - 1});
}

AnyArray unpacked_pixels(const AnyArray& pixels) {
  Shape shape = pixels.shape();
  shape.push_back(4);
  return with_same_bytes(pixels, DType::u8, shape);
}

}  // namespace polykern::services
