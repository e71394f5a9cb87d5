#include "runtime/cuda/discovery.hpp"

namespace polykern::cuda {

core::Discovery discover() {
  return {.why_none = "polykern was built without CUDA; install NVIDIA's toolkit and build it again"};
}

std::filesystem::path driver_file() { return {}; }

std::vector<Problem> check_compiler(const std::vector<DeviceInfo>& /*devices*/,
                                    std::vector<std::string>& /*remarks*/) {
  return {};
}

}  // namespace polykern::cuda
