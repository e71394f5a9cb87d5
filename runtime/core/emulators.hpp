// The software devices whose quirks are worked round.
#pragma once

#include <polykern/device_info.hpp>

#include "runtime/core/text.hpp"

namespace polykern::core {

/// Mesa's software device.
inline bool is_llvmpipe(const DeviceInfo& info) { return contains(info.name, "llvmpipe"); }

inline bool is_oclgrind(const DeviceInfo& info) { return info.platform == "Oclgrind"; }

inline bool is_pocl(const DeviceInfo& info) { return contains(info.platform, "Portable Computing Language"); }

/// PoCL's device without threads of its own. It runs commands inside API calls, with no locks.
inline bool is_basic_pocl(const DeviceInfo& info) {
  return is_pocl(info) && (info.name.starts_with("basic-") || info.name.starts_with("cpu-minimal-"));
}

}  // namespace polykern::core
