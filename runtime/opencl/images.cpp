#include "runtime/opencl/images.hpp"

#include <fmt/core.h>

#include <cstring>
#include <polykern/error.hpp>

#include "runtime/core/image_layout.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::opencl {
namespace {

constexpr std::array<std::size_t, 3> kOrigin{};

cl_mem_object_type object_type(const ImageFormat& format) {
  const bool is_array = format.kind == ImageFormat::Kind::array;
  if (format.axes == 3) return CL_MEM_OBJECT_IMAGE3D;
  if (format.axes == 2) return is_array ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
  if (format.kind == ImageFormat::Kind::buffer) return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  return is_array ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
}

// NVIDIA's driver creates images with packed pixels, which it does not list, and then misreads them.
bool is_listed(const cl::Context& context, cl_mem_object_type type, const cl_image_format& format) {
  std::vector<cl::ImageFormat> listed;
  context.getSupportedImageFormats(CL_MEM_READ_WRITE, type, &listed);
  return std::ranges::any_of(listed, [&](const cl::ImageFormat& known) {
    return known.image_channel_order == format.image_channel_order &&
           known.image_channel_data_type == format.image_channel_data_type;
  });
}

// A sub-buffer as its parent and an offset, since PoCL 3 crashes on a copy between a sub-buffer and an image.
std::pair<cl::Buffer, std::size_t> within_whole(const cl::Buffer& buffer) {
  cl_mem parent = nullptr;
  clGetMemObjectInfo(buffer(), CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, nullptr);
  if (parent == nullptr) return {buffer, 0};
  return {cl::Buffer(parent, true), buffer.getInfo<CL_MEM_OFFSET>()};
}

}  // namespace

const cl::Image& Images::image_for(const Argument& argument, core::Memory* memory) {
  const core::ImageLayout layout = core::image_layout(argument);
  const ImageFormat& given = *core::Internals::image_format(argument);
  const std::array<std::size_t, 3>& region = layout.extents;
  const cl_image_format format{static_cast<cl_channel_order>(layout.order),
                               static_cast<cl_channel_type>(layout.channel_type)};
  cl_image_desc description{};
  description.image_type = object_type(given);
  description.image_width = region[0];
  description.image_height = given.axes > 1 ? region[1] : 0;
  description.image_depth = given.axes > 2 ? region[2] : 0;
  if (given.kind == ImageFormat::Kind::array) description.image_array_size = region.at(given.axes);
  cl_int code = CL_SUCCESS;
  cl::Buffer texels;  // The array's own buffer may be a sub-buffer, which not every driver takes.
  if (given.kind == ImageFormat::Kind::buffer) {
    texels = cl::Buffer(context_, CL_MEM_READ_WRITE, argument.array().size_bytes(), nullptr, &code);
    check(code, "clCreateBuffer", device_);
    description.buffer = texels();
  }
  Image image(clCreateImage(context_(), CL_MEM_READ_WRITE, &format, &description, nullptr, &code), texels);
  if (given.packing != ImageFormat::Packing::none && !is_listed(context_, description.image_type, format))
    code = CL_IMAGE_FORMAT_NOT_SUPPORTED;
  if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ||
      code == CL_INVALID_IMAGE_SIZE || code == CL_INVALID_OPERATION) {
    throw UnsupportedError(fmt::format("{} has no {} images of {} with shape {}: {}", device_,
                                       core::order_name(layout.order), name_of(argument.dtype()),
                                       core::describe(argument.array().shape()), error_name(code)));
  }
  check(code, "clCreateImage", device_);
  const cl::Buffer& buffer = buffer_of(*memory);
  image.bytes = argument.array().size_bytes();
  image.region = region;
  image.goes_through_host = description.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  if (argument.access() != Access::out) fill(image, buffer);
  if (argument.access() != Access::in) image.destination = &buffer;
  return images_.emplace_back(std::move(image));
}

void Images::fill(const Image& image, const cl::Buffer& from) const {
  if (image.texels() != nullptr) {
    check(queue_.enqueueCopyBuffer(from, image.texels, 0, 0, image.bytes), "clEnqueueCopyBuffer", device_);
  } else if (image.goes_through_host) {
    std::vector<std::byte> bytes(image.bytes);
    check(queue_.enqueueReadBuffer(from, CL_TRUE, 0, bytes.size(), bytes.data()), "clEnqueueReadBuffer",
          device_);
    check(queue_.enqueueWriteImage(image, CL_TRUE, kOrigin, image.region, 0, 0, bytes.data()),
          "clEnqueueWriteImage", device_);
  } else {
    const auto [whole, offset] = within_whole(from);
    check(queue_.enqueueCopyBufferToImage(whole, image, offset, kOrigin, image.region),
          "clEnqueueCopyBufferToImage", device_);
  }
}

void Images::drain(const Image& image, const cl::Buffer& to) const {
  if (image.texels() != nullptr) {
    check(queue_.enqueueCopyBuffer(image.texels, to, 0, 0, image.bytes), "clEnqueueCopyBuffer", device_);
  } else if (image.goes_through_host) {
    std::vector<std::byte> bytes(image.bytes);
    check(queue_.enqueueReadImage(image, CL_TRUE, kOrigin, image.region, 0, 0, bytes.data()),
          "clEnqueueReadImage", device_);
    check(queue_.enqueueWriteBuffer(to, CL_TRUE, 0, bytes.size(), bytes.data()), "clEnqueueWriteBuffer",
          device_);
  } else {
    const auto [whole, offset] = within_whole(to);
    check(queue_.enqueueCopyImageToBuffer(image, whole, kOrigin, image.region, offset),
          "clEnqueueCopyImageToBuffer", device_);
  }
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
    drain(image, *image.destination);
    any = true;
  }
  return any;
}

}  // namespace polykern::opencl
