// Runs on a real device what another would be given: its variants, tuned values, macros and sizes.
#pragma once

#include <polykern/device.hpp>

namespace polykern::test {

/// The real device, which says that it is `gpu`. Its buffers have guard zones.
Device disguised(const Device& real, const DeviceInfo& gpu);

/// Runs small cases of every workload, with each of the device's variants for GPUs, and verifies them.
void check_every_workload(const Device& device);

}  // namespace polykern::test
