#pragma once

#include <polykern/device_info.hpp>
#include <string>
#include <string_view>

namespace polykern::opencl {

/// NVIDIA's compiler and Oclgrind ignore #line. This puts back the file and line that `source` gives.
std::string with_original_lines(std::string_view log, std::string_view source, const DeviceInfo& device);

}  // namespace polykern::opencl
