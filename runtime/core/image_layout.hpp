#pragma once

#include <array>
#include <polykern/argument.hpp>
#include <string_view>

namespace polykern::core {

/// With OpenCL's values, which get_image_channel_data_type returns.
enum class ChannelType : std::uint16_t {
  snorm8 = 0x10D0,
  snorm16,
  unorm8,
  unorm16,
  rgb565,
  rgb555,
  rgb101010,
  i8,
  i16,
  i32,
  u8,
  u16,
  u32,
  f16,
  f32
};

/// How an array and its ImageFormat express a channel type.
struct ChannelFacts {
  DType element;
  bool normalized = false;
  ImageFormat::Packing packing = ImageFormat::Packing::none;

  bool operator==(const ChannelFacts&) const = default;
};

/// Throws InputError for a value that is no ChannelType.
ChannelFacts channel_facts(ChannelType type);

/// An image argument, as every back end sees it.
struct ImageLayout {
  ImageFormat::Order order;  ///< Never `by_shape`.
  ChannelType channel_type;
  std::array<std::size_t, 3> extents;  ///< Width first. The layers follow the last axis, and the rest are 1.
};

/// The axes of an image's array, without that of the channels.
unsigned image_rank(const ImageFormat& format);

/// Throws InputError if the array's shape or type does not suit its format.
ImageLayout image_layout(const Argument& image);

/// "bgra", and so on.
std::string_view order_name(ImageFormat::Order order);
std::size_t channels_of(ImageFormat::Order order);

}  // namespace polykern::core
