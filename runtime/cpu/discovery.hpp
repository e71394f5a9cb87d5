#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::cpu {

constexpr unsigned kMostThreads = 4096;

/// `threads` is 0 for as many as OpenMP would use.
core::Discovery discover_openmp(unsigned threads);
core::Discovery discover_serial();

}  // namespace polykern::cpu
