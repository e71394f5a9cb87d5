#pragma once

#include <array>
#include <polykern/argument.hpp>
#include <vector>

// Images and samplers as a translated kernel takes them. A kernel is built for their formats, so that a read
// is a load and a few instructions. The first build is for the usual ones, and others rebuild one kernel.
namespace polykern::translate {

constexpr std::uint32_t kUsualImageFormat = 0x10B5'10DE;  // RGBA floats
constexpr std::uint32_t kUsualSampler = 0x12;             // a default Sampler

/// `cl::ImageArgument` in the prelude.
struct ImageArgument {
  std::uint64_t texels;
  std::array<std::int32_t, 3> extents;
  std::uint32_t format;
};

/// Throws UnsupportedError for an image whose texels cannot be counted in 32 bits.
ImageArgument image_argument(const Argument& image, std::uint64_t texels);
/// The value of a `sampler_t`.
std::uint32_t sampler_bits(const Argument& sampler);

/// Those of the images and samplers among the arguments, in order. Empty if all are the usual ones.
std::vector<std::uint32_t> unusual_formats(std::span<const Argument> arguments);

}  // namespace polykern::translate
