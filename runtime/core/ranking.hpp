#pragma once

#include <polykern/device_info.hpp>

namespace polykern::core {

/// An estimate of a device's arithmetic operations per second, from its reported properties. Good to a factor
/// of a few: enough to rank devices and to size a first piece of work.
double nominal_rate(const DeviceInfo& info);

}  // namespace polykern::core
