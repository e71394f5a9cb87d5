#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::opencl {

/// The names of a driver's devices, asked of its library with no loader between. It may crash, so it is for a
/// worker.
core::Discovery discover_alone(const std::string& library);

}  // namespace polykern::opencl
