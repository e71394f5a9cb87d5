#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/core/driver.hpp"

// Compiling needs no GPU and no driver, so it is apart from both.
namespace polykern::cuda {

/// Machine code, or PTX for a card newer than NVRTC, and what a launch must know about it.
struct Image {
  struct Function {
    std::string symbol;
    std::array<std::size_t, 3> required_group{};  ///< Zeros unless the source fixes it.
  };

  std::string code;
  std::map<std::string, Function> functions;  ///< A kernel that is not listed is `extern "C"`.
  bool mapped = false;                        ///< It was OpenCL C.
  bool uses_work_dim = false;

  std::string serialized() const;
  static Image deserialized(std::string_view bytes);
};

/// Why NVRTC cannot be used; empty if it can. It is opened from POLYKERN_NVRTC_LIBRARY, else the toolkit's.
std::string nvrtc_error();
/// Such as "13.0". Throws UnsupportedError if NVRTC cannot be used.
std::string nvrtc_version();
/// A digest of the headers that are handed to NVRTC.
std::string headers_digest();

/// Compiles CUDA, or maps and compiles OpenCL C, for an architecture such as "sm_90".
Image compile_image(const core::BuildRequest& request, std::string_view architecture);

}  // namespace polykern::cuda
