#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::test {

/// A kernel that needs more registers than a work-item has on any GPU.
inline core::BuildRequest hungry_kernel() {
  return {.name = "hungry.cl", .text = R"(
      __kernel void hungry(volatile __global float* x) {
        float held[600];
        _Pragma("unroll") for (int i = 0; i < 600; ++i) held[i] = x[get_global_id(0)];
        _Pragma("unroll") for (int i = 0; i < 600; ++i) x[get_global_id(0)] = held[i];
      })"};
}

}  // namespace polykern::test
