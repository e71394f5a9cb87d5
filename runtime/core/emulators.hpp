// The emulated devices whose quirks are worked round.
#pragma once

#include <polykern/device_info.hpp>

#include "runtime/core/text.hpp"

namespace polykern::core {

/// Mesa's software device.
inline bool is_llvmpipe(const DeviceInfo& info) { return contains(info.name, "llvmpipe"); }

inline bool is_oclgrind(const DeviceInfo& info) { return info.platform == "Oclgrind"; }

}  // namespace polykern::core
