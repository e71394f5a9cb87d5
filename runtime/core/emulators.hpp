// The software devices whose quirks are worked around.
#pragma once

#include <polykern/device_info.hpp>

#include "runtime/core/text.hpp"

namespace polykern::core {

/// Mesa's software device.
inline bool is_llvmpipe(const DeviceInfo& info) { return contains(info.name, "llvmpipe"); }

inline bool is_oclgrind(const DeviceInfo& info) { return info.platform == "Oclgrind"; }

/// Simulators and software renderers exist for debugging, and are slower than the host's own code.
inline bool is_emulated(const DeviceInfo& info) {
  return info.type == DeviceType::other || is_llvmpipe(info) || is_oclgrind(info);
}

inline bool is_pocl(const DeviceInfo& info) { return contains(info.platform, "Portable Computing Language"); }

/// PoCL's device without threads of its own. It runs commands inside API calls, with no locks.
inline bool is_basic_pocl(const DeviceInfo& info) {
  return is_pocl(info) && (info.name.starts_with("basic-") || info.name.starts_with("cpu-minimal-"));
}

}  // namespace polykern::core
