#include "runtime/translate/formats.hpp"

#include <fmt/core.h>

#include <cstring>
#include <polykern/error.hpp>

#include "runtime/core/image_layout.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::translate {

ImageArgument image_argument(const Argument& image, std::uint64_t texels) {
  constexpr std::size_t kLongestSide = 1 << 30;
  const core::ImageLayout layout = core::image_layout(image);
  const auto [width, height, depth] = layout.extents;
  if (std::ranges::max(layout.extents) > kLongestSide || width * height * depth > UINT32_MAX) {
    throw UnsupportedError(fmt::format(
        "an image on this device has at most {} texels, and {} along one axis; this has the shape {}",
        UINT32_MAX, kLongestSide, core::describe(image.array().shape())));
  }
  return {
      texels,
      {static_cast<std::int32_t>(width), static_cast<std::int32_t>(height), static_cast<std::int32_t>(depth)},
      static_cast<std::uint32_t>(layout.order) << 16 | static_cast<std::uint32_t>(layout.channel_type)};
}

std::uint32_t sampler_bits(const Argument& sampler) {
  Sampler modes;
  std::memcpy(&modes, core::Internals::value(sampler).data(), sizeof modes);
  return (modes.normalized_coordinates ? 1 : 0) | static_cast<std::uint32_t>(modes.addressing) << 1 |
         (modes.linear ? 0x20 : 0x10);
}

std::vector<std::uint32_t> unusual_formats(std::span<const Argument> arguments) {
  std::vector<std::uint32_t> formats;
  bool are_usual = true;
  for (const Argument& argument : arguments) {
    const bool is_sampler = core::Internals::kind(argument) == core::ArgumentKind::sampler;
    if (!is_sampler && !core::Internals::image_format(argument)) continue;
    formats.push_back(is_sampler ? sampler_bits(argument) : image_argument(argument, 0).format);
    are_usual &= formats.back() == (is_sampler ? kUsualSampler : kUsualImageFormat);
  }
  if (are_usual) formats.clear();
  return formats;
}

}  // namespace polykern::translate
