#pragma once

#include <array>
#include <polykern/results.hpp>
#include <polykern/settings.hpp>

// A sweep's rule that a smaller problem never takes noticeably longer than a larger one.
namespace polykern::services {

/// Whether two drawn cases have the same options, and the first has a shorter extent and no longer one.
bool is_smaller(const Settings& first, const Settings& second);

/// Times two of a device's cases again, in turns. A failure leaves its samples empty.
using Retime = std::function<std::array<Samples, 2>(std::size_t smaller, std::size_t larger)>;

/// Fills in the device's `pairs` and `inversions`. `drawn` has the settings of each of its `shares`.
void find_inversions(DeviceSweep& device, const std::vector<Settings>& drawn, const Retime& retime);

}  // namespace polykern::services
