#pragma once

#include <polykern/device_info.hpp>
#include <string>
#include <vector>

namespace polykern::test {

/// The variants that must run such a job on this device. It is stated apart from the routines' variants.json,
/// so that a variant cannot drop out of the tests unseen.
std::vector<std::string> required_variants(const DeviceInfo& device, const std::string& routine,
                                           const std::vector<std::string>& traits);

}  // namespace polykern::test
