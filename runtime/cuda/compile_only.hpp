#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::cuda {

/// A device that builds programs as a card would, and runs none. It needs NVRTC, and no GPU.
struct CompileOnly {
  core::Discovery::Found device;   ///< Its `name` is the compiler's, such as "NVRTC 13.0".
  std::vector<std::string> notes;  ///< How what it builds differs from what was asked for.
};

/// For an architecture such as "sm_90". The CUDA driver is not loaded. Throws InputError if there is no such
/// architecture, and UnsupportedError if nothing here compiles for it.
CompileOnly compile_only(std::string_view architecture);

/// For a CUDA device, which can load what this builds.
CompileOnly compile_only(const DeviceInfo& card);

}  // namespace polykern::cuda
