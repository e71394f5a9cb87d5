#pragma once

#include <polykern/bench.hpp>

namespace polykern::services {

/// Keeps the limits in the cache folder, for this device, driver and number of threads.
void store_peak(const Device& device, const Peak& peak);
std::optional<Peak> stored_peak(const Device& device);

/// Sets the result's share of the limit, where one is stored for each member of the team. False if one is
/// not.
bool compare_with_limit(Result& result, const Team& team);

}  // namespace polykern::services
