#include "runtime/opencl/images.hpp"

#include <fmt/core.h>

#include <cstring>
#include <polykern/error.hpp>

#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::opencl {
namespace {

constexpr std::array<std::size_t, 3> kOrigin{};

cl_channel_type channel_type(DType type, bool normalized) {
  switch (type) {
    case DType::i8:
      return normalized ? CL_SNORM_INT8 : CL_SIGNED_INT8;
    case DType::u8:
      return normalized ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
    case DType::i16:
      return normalized ? CL_SNORM_INT16 : CL_SIGNED_INT16;
    case DType::u16:
      return normalized ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
    case DType::f16:
      return CL_HALF_FLOAT;
    case DType::f32:
      return CL_FLOAT;
    case DType::i32:
    case DType::u32:
      if (normalized)
        throw InputError(fmt::format("an image of {} cannot be read or written as floats", name_of(type)));
      return type == DType::i32 ? CL_SIGNED_INT32 : CL_UNSIGNED_INT32;
    default:
      throw InputError(
          fmt::format("an image holds f16, f32 or integers of up to 32 bits, not {}", name_of(type)));
  }
}

cl_channel_order channel_order(const AnyArray& array, unsigned axes) {
  const Shape& shape = array.shape();
  const std::size_t channels = shape.size() == axes ? 1 : shape.size() == axes + 1 ? shape.back() : 0;
  if (array.size() == 0 || (axes != 2 && axes != 3) || (channels != 1 && channels != 2 && channels != 4)) {
    throw InputError(fmt::format(
        "an image has the shape ({}height, width), optionally with an axis of 1, 2 or 4 channels; not {}",
        axes == 3 ? "depth, " : "", core::describe(shape)));
  }
  return channels == 1 ? CL_R : channels == 2 ? CL_RG : CL_RGBA;
}

}  // namespace

const cl::Image& Images::image_for(const Argument& argument, core::Memory* memory) {
  const auto [axes, normalized] = *core::Internals::image_format(argument);
  const Shape& shape = argument.array().shape();
  const cl::ImageFormat format{channel_order(argument.array(), axes),
                               channel_type(argument.dtype(), normalized)};
  const std::array<std::size_t, 3> region{shape[axes - 1], shape[axes - 2], axes == 3 ? shape[0] : 1};
  const auto [width, height, depth] = region;
  cl_int code = CL_SUCCESS;
  Image image =
      axes == 3 ? Image(cl::Image3D(context_, CL_MEM_READ_WRITE, format, width, height, depth, 0, 0, nullptr,
                                    &code))
                : Image(cl::Image2D(context_, CL_MEM_READ_WRITE, format, width, height, 0, nullptr, &code));
  if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_SIZE ||
      code == CL_INVALID_OPERATION) {
    throw UnsupportedError(fmt::format("{} has no images of {} with shape {}: {}", device_,
                                       name_of(argument.dtype()), core::describe(shape), error_name(code)));
  }
  check(code, "clCreateImage", device_);
  const cl::Buffer& buffer = buffer_of(*memory);
  if (argument.access() != Access::out)
    check(queue_.enqueueCopyBufferToImage(buffer, image, 0, kOrigin, region), "clEnqueueCopyBufferToImage",
          device_);
  image.region = region;
  if (argument.access() != Access::in) image.destination = &buffer;
  return images_.emplace_back(std::move(image));
}

const cl::Sampler& Images::sampler_for(const Argument& argument) {
  constexpr std::array<cl_addressing_mode, 5> kModes{CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                     CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                     CL_ADDRESS_MIRRORED_REPEAT};
  Sampler wanted;
  std::memcpy(&wanted, core::Internals::value(argument).data(), sizeof wanted);
  cl_int code = CL_SUCCESS;
  cl::Sampler sampler(context_, wanted.normalized_coordinates,
                      kModes.at(static_cast<std::size_t>(wanted.addressing)),
                      wanted.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
  check(code, "clCreateSampler", device_);
  return samplers_.emplace_back(std::move(sampler));
}

bool Images::copy_back() const {
  bool any = false;
  for (const Image& image : images_) {
    if (image.destination == nullptr) continue;
    check(queue_.enqueueCopyImageToBuffer(image, *image.destination, kOrigin, image.region, 0),
          "clEnqueueCopyImageToBuffer", device_);
    any = true;
  }
  return any;
}

}  // namespace polykern::opencl
