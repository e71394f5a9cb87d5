#include <polykern/error.hpp>

#include "runtime/cuda/compile_only.hpp"
#include "runtime/cuda/discovery.hpp"

namespace polykern::cuda {
namespace {

constexpr const char* kAbsent =
    "polykern was built without CUDA; install NVIDIA's toolkit and build it again";

}  // namespace

core::Discovery discover() { return {.why_none = kAbsent}; }

CompileOnly compile_only(std::string_view /*architecture*/) { throw UnsupportedError(kAbsent); }

CompileOnly compile_only(const DeviceInfo& /*card*/) { throw UnsupportedError(kAbsent); }

std::filesystem::path driver_file() { return {}; }

std::vector<Problem> check_compiler(const std::vector<DeviceInfo>& /*devices*/,
                                    std::vector<std::string>& /*remarks*/) {
  return {};
}

}  // namespace polykern::cuda
