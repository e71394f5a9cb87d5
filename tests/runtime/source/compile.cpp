#include "tests/runtime/source/compile.hpp"

#include <doctest/doctest.h>

#include <polykern/error.hpp>

#ifdef POLYKERN_TESTS_LINK_NVRTC
#include <nvrtc.h>
#endif

namespace polykern::test {

#ifdef POLYKERN_TESTS_LINK_NVRTC

bool has_nvrtc() { return true; }

std::string ptx_of(const std::string& cuda, std::vector<const char*> options) {
  options.insert(options.end(),
                 {"-std=c++20", "-default-device", "-arch=compute_80",
                  "-I" POLYKERN_SOURCE_DIR "/kernels_cuda", "-I" POLYKERN_SOURCE_DIR "/kernels_cuda/system"});
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, cuda.c_str(), "test.cu", 0, nullptr, nullptr) == NVRTC_SUCCESS);
  const bool built =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) == NVRTC_SUCCESS;
  const auto read = [&](auto get_size, auto get) {
    std::size_t size = 1;
    get_size(program, &size);
    std::string text(size, '\0');
    get(program, text.data());
    return std::string(text.c_str());
  };
  const std::string log = read(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  std::string ptx = built ? read(nvrtcGetPTXSize, nvrtcGetPTX) : "";
  nvrtcDestroyProgram(&program);
  if (!built || !log.empty()) throw BuildError(log);
  return ptx;
}

#else

bool has_nvrtc() {
  MESSAGE("skipped: built without the CUDA toolkit");
  return false;
}

std::string ptx_of(const std::string& /*cuda*/, std::vector<const char*> /*options*/) {
  throw UnsupportedError("built without the CUDA toolkit");
}

#endif

}  // namespace polykern::test
