#include "runtime/core/image_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/dtype.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::core {
namespace {

using Order = ImageFormat::Order;
using Packing = ImageFormat::Packing;

struct OrderFacts {
  std::string_view name;
  std::size_t channels;
};

OrderFacts facts_of(Order order) {
  constexpr std::array<OrderFacts, 14> kOrders{{{"r", 1},
                                                {"a", 1},
                                                {"rg", 2},
                                                {"ra", 2},
                                                {"rgb", 3},
                                                {"rgba", 4},
                                                {"bgra", 4},
                                                {"argb", 4},
                                                {"intensity", 1},
                                                {"luminance", 1},
                                                {"rx", 1},
                                                {"rgx", 2},
                                                {"rgbx", 3},
                                                {"depth", 1}}};
  const std::size_t index = static_cast<std::size_t>(order) - static_cast<std::size_t>(Order::r);
  if (index >= kOrders.size())
    throw InputError(fmt::format("{} is no channel order of an image", static_cast<unsigned>(order)));
  return kOrders[index];
}

// In the order of ChannelType.
constexpr std::array<ChannelFacts, 15> kChannelTypes{{{DType::i8, true},
                                                      {DType::i16, true},
                                                      {DType::u8, true},
                                                      {DType::u16, true},
                                                      {DType::u16, true, Packing::rgb565},
                                                      {DType::u16, true, Packing::rgb555},
                                                      {DType::u32, true, Packing::rgb101010},
                                                      {DType::i8},
                                                      {DType::i16},
                                                      {DType::i32},
                                                      {DType::u8},
                                                      {DType::u16},
                                                      {DType::u32},
                                                      {DType::f16},
                                                      {DType::f32}}};
constexpr auto kFirstChannelType = static_cast<std::size_t>(ChannelType::snorm8);

ChannelType channel_type_of(DType type, const ImageFormat& format) {
  const bool is_packed = format.packing != Packing::none;
  const ChannelFacts wanted{type, is_packed || (format.normalized && is_integer(type)), format.packing};
  if (const auto found = std::ranges::find(kChannelTypes, wanted); found != kChannelTypes.end())
    return static_cast<ChannelType>(kFirstChannelType + (found - kChannelTypes.begin()));
  if (is_packed) {
    const DType word = format.packing == Packing::rgb101010 ? DType::u32 : DType::u16;
    throw InputError(
        fmt::format("an image with this packing holds {}, not {}", name_of(word), name_of(type)));
  }
  if (type == DType::i32 || type == DType::u32)
    throw InputError(fmt::format("an image of {} cannot be read or written as floats", name_of(type)));
  throw InputError(
      fmt::format("an image holds f16, f32 or integers of up to 32 bits, not {}", name_of(type)));
}

Order order_of(const ImageFormat& format, std::size_t channels) {
  const bool is_packed = format.packing != Packing::none;
  if (format.order == Order::by_shape)
    return is_packed ? Order::rgb : channels == 1 ? Order::r : channels == 2 ? Order::rg : Order::rgba;
  if (is_packed != (facts_of(format.order).channels == 3))
    throw InputError("an image has a packing if its order is rgb or rgbx, and otherwise none");
  return format.order;
}

[[noreturn]] void refuse_shape(const ImageFormat& format, const Shape& shape) {
  constexpr std::array kAxes{"width", "height, width", "depth, height, width"};
  std::string channels;
  if (format.packing == Packing::none && format.order == Order::by_shape) {
    channels = ", optionally with an axis of 1, 2 or 4 channels";
  } else if (format.packing == Packing::none && facts_of(format.order).channels > 1) {
    channels = fmt::format(", then an axis of {} channels for {}", facts_of(format.order).channels,
                           order_name(format.order));
  }
  throw InputError(fmt::format("an image has the shape ({}{}){}; not {}",
                               format.kind == ImageFormat::Kind::array ? "layers, " : "",
                               kAxes.at(format.axes - 1), channels, describe(shape)));
}

}  // namespace

unsigned image_rank(const ImageFormat& format) {
  return format.axes + (format.kind == ImageFormat::Kind::array ? 1 : 0);
}

ImageLayout image_layout(const Argument& image) {
  const ImageFormat& format = Internals::image_format(image).value();
  const Shape& shape = image.array().shape();
  const std::size_t rank = image_rank(format);
  if (format.axes == 0 || rank > 3 || (format.kind == ImageFormat::Kind::buffer && rank != 1))
    throw InputError("an image has 1 to 3 axes, an image array 1 or 2, and an image buffer 1");
  const std::size_t channels = shape.size() == rank ? 1 : shape.size() == rank + 1 ? shape.back() : 0;
  const bool is_packed = format.packing != Packing::none;
  const Order order = order_of(format, channels);
  if (image.array().size() == 0 || channels != (is_packed ? 1 : facts_of(order).channels))
    refuse_shape(format, shape);
  ImageLayout layout{order, channel_type_of(image.dtype(), format), {1, 1, 1}};
  for (std::size_t axis = 0; axis < rank; ++axis) layout.extents.at(axis) = shape[rank - 1 - axis];
  return layout;
}

ChannelFacts channel_facts(ChannelType type) {
  const std::size_t index = static_cast<std::size_t>(type) - kFirstChannelType;
  if (index >= kChannelTypes.size())
    throw InputError(fmt::format("{:#x} is no channel type of an image", static_cast<unsigned>(type)));
  return kChannelTypes[index];
}

std::string_view order_name(Order order) { return facts_of(order).name; }
std::size_t channels_of(Order order) { return facts_of(order).channels; }

}  // namespace polykern::core
