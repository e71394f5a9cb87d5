// What a GPU's registers and local memory allow, where DeviceInfo does not say.
#pragma once

#include <polykern/routine.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern {

/// A work-item on Intel's GPUs has 128 registers at most, and on the others about 256.
inline bool has_few_registers(const DeviceInfo& info) {
  return info.type == DeviceType::gpu && core::contains(info.vendor, "Intel");
}

/// Adds what kernels_cl/common/registers.h reads.
inline Defines with_register_defines(const DeviceInfo& info, Defines defines = {}) {
  if (has_few_registers(info)) defines.emplace_back("NARROWEST_SIMD", std::to_string(info.warp_width));
  return defines;
}

/// The local memory that a default may count on. NVIDIA's OpenCL reports 48 KiB, and has been seen to allow
/// more only on compute capability 9.0.
inline std::size_t assured_local_bytes(const DeviceInfo& info) {
  return std::max<std::size_t>(info.local_memory_bytes,
                               nvidia_architecture(info) == 90 ? 227 * core::kKiB : 0);
}

}  // namespace polykern
