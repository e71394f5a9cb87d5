#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/core/driver.hpp"
#include "runtime/core/ptxas_report.hpp"
#include "runtime/cuda/nvrtc_library.hpp"

// Compiling needs no GPU and no driver, so it depends on neither.
namespace polykern::cuda {

/// A cubin or PTX, and what a launch must know about it.
struct Image {
  struct Function {
    std::string symbol;
    std::array<std::size_t, 3> required_group{};  ///< Zeros unless the source fixes it.
    std::size_t moved_shared_bytes = 0;           ///< See move_shared_arrays.
    std::string refusal{};                        ///< Why it cannot run on CUDA. It then has no code.
    core::Resources resources{};                  ///< Zeros in PTX, which the driver assembles.
  };

  std::string code;
  std::map<std::string, Function> functions;  ///< A kernel that is not listed is `extern "C"`.
  bool mapped = false;                        ///< It was OpenCL C.
  bool uses_work_dim = false;
  std::string warnings{};  ///< The compiler's. They are not stored.

  std::string serialized() const;
  static Image deserialized(std::string_view bytes);
};

/// A digest of the headers that are handed to NVRTC.
std::string headers_digest();

/// The CUDA C++ that a request in OpenCL C becomes.
std::string translated_text(const core::BuildRequest& request);

/// Compiles CUDA, or maps and compiles OpenCL C.
Image compile_image(const core::BuildRequest& request, const Card& card);

}  // namespace polykern::cuda
