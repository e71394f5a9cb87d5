#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::cuda {

/// Every CUDA device. A build without the toolkit finds none, and says why.
core::Discovery discover();

}  // namespace polykern::cuda
