#pragma once

#include <optional>
#include <string>

#include "runtime/core/driver.hpp"
#include "runtime/cuda/image.hpp"
#include "runtime/cuda/nvrtc_library.hpp"

// Compiling needs no GPU and no driver, so it depends on neither.
namespace polykern::cuda {

/// A digest of the headers that are handed to NVRTC.
std::string headers_digest();

/// Compiles CUDA, or translates and compiles OpenCL C.
Image compile_image(const core::BuildRequest& request, const Card& card);

}  // namespace polykern::cuda
