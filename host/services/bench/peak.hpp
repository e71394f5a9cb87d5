#pragma once

#include <polykern/bench.hpp>

namespace polykern::services {

/// Keeps the limits in the cache folder, for this device, driver and number of threads.
void store_peak(const Device& device, const Peak& peak);
std::optional<Peak> stored_peak(const Device& device);

/// For each device, the time of one of many back-to-back launches of an empty kernel through the vendor's API
/// alone. The devices take turns.
std::vector<double> bare_launch_seconds(const std::vector<Device>& devices);

/// Sets the result's share of the limit, where one is stored for each member of the team. False if one is
/// not.
bool compare_with_limit(Result& result, const Team& team);

}  // namespace polykern::services
