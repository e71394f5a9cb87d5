#include "tests/runtime/source/compile.hpp"

#include <doctest/doctest.h>

#include "tests/support/skips.hpp"

#ifdef POLYKERN_HAS_CUDA
#include "runtime/cuda/nvrtc.hpp"
#endif

namespace polykern::test {

#ifdef POLYKERN_HAS_CUDA

bool has_nvrtc() {
  const std::string error = cuda::nvrtc_error();
  if (!error.empty()) skip(error);
  return error.empty();
}

std::string ptx_of(const std::string& text, const std::string& options) {
  // No card has this architecture, so the result is PTX for the one below it.
  return cuda::compile_image({.name = "test.cu",
                              .text = text,
                              .options = {.cuda_options = options, .language = Language::cuda}},
                             {"sm_81"})
      .code;
}

#else

bool has_nvrtc() {
  skip("built without CUDA");
  return false;
}

std::string ptx_of(const std::string& /*text*/, const std::string& /*options*/) { return {}; }

#endif

}  // namespace polykern::test
