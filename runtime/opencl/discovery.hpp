#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::opencl {

/// Every device of every platform, numbered in the loader's order.
core::Discovery discover();

}  // namespace polykern::opencl
