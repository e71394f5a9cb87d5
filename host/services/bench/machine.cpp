#include <polykern/results.hpp>

#include "host/services/bench/peak.hpp"
#include "runtime/os/pages.hpp"
#include "runtime/os/system.hpp"

namespace polykern {

DeviceRecord record_of(const DeviceInfo& info) {
  return {info.id,
          info.name,
          std::string(name_of(info.backend)),
          std::string(name_of(info.type)),
          info.vendor,
          info.platform,
          info.architecture,
          info.api_version,
          info.driver_version,
          info.compute_units,
          info.memory_bytes};
}

Machine machine_of(const std::vector<Team>& teams) {
  Machine machine{os::host_name(), os::system_name(), os::processor().name, os::total_memory()};
  for (const Team& team : teams) {
    for (const Device& device : team.members()) {
      if (std::ranges::count(machine.devices, device.info().id, &DeviceRecord::id) != 0) continue;
      DeviceRecord& record = machine.devices.emplace_back(record_of(device.info()));
      if (const std::optional<Peak> peak = services::stored_peak(device))
        record.peak = {std::max(peak->copy_bytes_per_second, peak->read_bytes_per_second),
                       peak->f32_per_second, peak->f64_per_second};
    }
  }
  return machine;
}

}  // namespace polykern
