#pragma once

#include <string>
#include <string_view>

namespace polykern::opencl {

/// NVIDIA's compiler ignores #line, and reports "<kernel>:N". This puts back the file and line that `source`
/// gives.
std::string with_original_lines(std::string_view log, std::string_view source);

}  // namespace polykern::opencl
