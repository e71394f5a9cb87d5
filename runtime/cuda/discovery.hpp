#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::cuda {

/// Every CUDA device. A build without the toolkit finds none, and says why.
core::Discovery discover();

/// The driver's library, which is not loaded for this; empty if there is none.
std::filesystem::path driver_file();

/// What stands between these CUDA devices and NVRTC. `remarks` gets what is only worth knowing.
std::vector<Problem> check_compiler(const std::vector<DeviceInfo>& devices,
                                    std::vector<std::string>& remarks);

}  // namespace polykern::cuda
