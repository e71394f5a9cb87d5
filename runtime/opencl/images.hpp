#pragma once

#include "runtime/opencl/driver.hpp"

namespace polykern::opencl {

/// The images and samplers of one launch. Arrays stay resident in buffers: each is copied to an image before
/// the kernel and back after it. The driver retains the images until those commands complete.
class Images {
 public:
  Images(const cl::Context& context, const cl::CommandQueue& queue, std::string_view device)
      : context_(context), queue_(queue), device_(device) {}

  const cl::Image& image_for(const Argument& argument, core::Memory* memory);
  const cl::Sampler& sampler_for(const Argument& argument);
  /// Queues the copies of what the kernel wrote. False if there are none.
  bool copy_back() const;

 private:
  struct Image : cl::Image {
    Image(cl_mem made, cl::Buffer memory) : cl::Image(made), texels(std::move(memory)) {}
    /// Behind an `image1d_buffer_t`. Copies go through it, since PoCL 3 crashes on one to the image itself.
    cl::Buffer texels;
    std::size_t bytes = 0;
    std::array<std::size_t, 3> region{};
    const cl::Buffer* destination = nullptr;  ///< Null for an input.
    bool goes_through_host =
        false;  ///< NVIDIA's driver copies only the first layer of a 1-D array otherwise.
  };

  void fill(const Image& image, const cl::Buffer& from) const;
  void drain(const Image& image, const cl::Buffer& to) const;

  const cl::Context& context_;
  const cl::CommandQueue& queue_;
  std::string_view device_;
  std::vector<Image> images_;
  std::vector<cl::Sampler> samplers_;
};

}  // namespace polykern::opencl
