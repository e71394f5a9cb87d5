#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::cuda {

/// Every CUDA device. A build without the toolkit finds none, and says why.
core::Discovery discover();

/// The driver's library, which is not loaded for this; empty if there is none.
std::filesystem::path driver_file();

/// Why NVRTC cannot compile for these devices. `remarks` receives notes that are not problems.
std::vector<Problem> check_compiler(const std::vector<DeviceInfo>& devices,
                                    std::vector<std::string>& remarks);

}  // namespace polykern::cuda
