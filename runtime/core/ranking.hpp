#pragma once

#include <polykern/device_info.hpp>

namespace polykern::core {

/// A guess at the arithmetic operations a device does in a second, from what it says about itself. Good to a
/// factor of a few: enough to rank devices and to size a first piece of work.
double nominal_rate(const DeviceInfo& info);

}  // namespace polykern::core
