#pragma once

#include "api.hpp"

namespace polykern::icd {

/// An image format, and what it is as an array.
struct Texel {
  /// Throws CL_INVALID_IMAGE_FORMAT_DESCRIPTOR if OpenCL has no such format, and
  /// CL_IMAGE_FORMAT_NOT_SUPPORTED if this driver has not.
  explicit Texel(const cl_image_format* given);
  static std::vector<cl_image_format> supported_formats();

  std::size_t bytes() const { return size_of(element) * elements; }
  /// A colour as clEnqueueFillImage takes it, converted as write_image would.
  std::vector<std::byte> encode(const void* colour) const;

  cl_image_format format{};
  DType element = DType::opaque;
  std::size_t elements = 1;
  bool normalized = false;
  ImageFormat::Packing packing = ImageFormat::Packing::none;
};

}  // namespace polykern::icd
