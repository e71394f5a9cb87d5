#pragma once

#include <optional>
#include <polykern/device.hpp>
#include <stop_token>

#include "host/bench/result.hpp"

namespace polykern::bench {

/// What a device can do at best, by the host's clock. A figure is 0 where it does not apply.
struct Peak {
  // Bytes a second, read and written together.
  double copy = 0;
  double read = 0;
  // Operations a second, with a multiply-add as two.
  double f32 = 0;
  double f64 = 0;
  double i32 = 0;
  // Bytes a second through the driver alone.
  double pageable_upload = 0;
  double pageable_download = 0;
  double pinned_upload = 0;
  double pinned_download = 0;
  // Seconds to move ordinary memory up and down again, and what the library copied to do it.
  double transfer_bytes = 0;
  double driver_round_trip = 0;
  double library_round_trip = 0;
  double library_copied_bytes = 0;
  // Seconds for an empty kernel.
  double launch_and_wait = 0;
  double bare_launch = 0;
  double library_launch = 0;
};

struct PeakPlan {
  std::size_t transfer_bytes = 0;
  std::stop_token stop;
};

/// Throws DeviceError if a kernel's result is wrong.
Peak measure_peak(const Device& device, const PeakPlan& plan);

io::Record to_record(const Peak& peak);

/// Keeps the limits in the cache folder, for this device, driver and number of threads.
void store_peak(const Device& device, const Peak& peak);
std::optional<Peak> stored_peak(const Device& device);

/// Sets the result's share of the limit, where one is stored for each member of the team. False if one is
/// not.
bool compare_with_limit(Result& result, const Team& team);

}  // namespace polykern::bench
