#pragma once

#include <array>
#include <polykern/argument.hpp>
#include <vector>

#include "runtime/opencl/api.hpp"

namespace polykern::opencl {

/// The images and samplers of one launch. Arrays stay in buffers, so residency need not know of images: each
/// is copied to an image before the kernel, and back after it. The driver keeps them until those commands
/// end.
class Images {
 public:
  Images(cl_context context, cl_command_queue queue, std::string_view device)
      : context_(context), queue_(queue), device_(device) {}

  cl_mem image_for(const Argument& argument, cl_mem buffer);
  cl_sampler sampler_for(const Argument& argument);
  /// Queues the copies of what the kernel wrote. False if there are none.
  bool copy_back() const;

 private:
  struct Image {
    MemoryHandle handle;
    std::array<std::size_t, 3> region;
    cl_mem destination;  ///< Null for an input.
  };

  cl_context context_;
  cl_command_queue queue_;
  std::string_view device_;
  std::vector<Image> images_;
  std::vector<SamplerHandle> samplers_;
};

}  // namespace polykern::opencl
