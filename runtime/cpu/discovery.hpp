#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::cpu {

constexpr unsigned kMostThreads = 4096;

/// `openmp` and `serial`, which need no driver. `threads` is 0 for as many as OpenMP would use.
core::Discovery discover(unsigned threads);

}  // namespace polykern::cpu
