
#include <algorithm>

#include "host/services/bench/peak.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/system.hpp"

namespace polykern {

POLYKERN_JSON(Peak, copy_bytes_per_second, read_bytes_per_second, f32_per_second, f64_per_second,
              i32_per_second, pageable_upload_bytes_per_second, pageable_download_bytes_per_second,
              pinned_upload_bytes_per_second, pinned_download_bytes_per_second, transfer_bytes,
              driver_round_trip_seconds, library_round_trip_seconds, library_copied_bytes,
              launch_and_wait_seconds, bare_launch_seconds, library_launch_seconds)

std::string to_json(const Peak& peak) { return core::json_text(peak); }

namespace services {
namespace {

// Two measurements of one limit differ by about this much.
constexpr double kMeasuringSlack = 1.03;

core::ProgramCache store_of(const Device& device) {
  const std::filesystem::path& cache = core::state_of(device).context().cache.folder();
  return core::ProgramCache(cache.empty() ? cache : cache / "peaks");
}

std::string key_of(const DeviceInfo& info) {
  return core::digest(core::joined({os::host_name(), info.platform, info.name, info.driver_version,
                                    info.pci_address, std::to_string(info.compute_units)}));
}

double arithmetic_limit(const Peak& peak, DType type) {
  if (type == DType::i32 || type == DType::u32) return peak.i32_per_second;
  return type == DType::f32 ? peak.f32_per_second : type == DType::f64 ? peak.f64_per_second : 0;
}

}  // namespace

void store_peak(const Device& device, const Peak& peak) {
  store_of(device).store({key_of(device.info()), device.info().name, to_json(peak)});
}

std::optional<Peak> stored_peak(const Device& device) {
  const auto entry = store_of(device).find(key_of(device.info()));
  return entry ? std::optional(core::Json::parse(entry->binary).get<Peak>()) : std::nullopt;
}

bool compare_with_limit(Result& result, const Team& team) {
  if (!result.ok() || team.id() == "serial" || result.kernel.median() <= 0) return true;
  double bandwidth = 0;
  double arithmetic = 0;
  for (const Device& device : team.members()) {
    const std::optional<Peak> peak = stored_peak(device);
    if (!peak) return false;
    bandwidth += std::max(peak->copy_bytes_per_second, peak->read_bytes_per_second);
    arithmetic += arithmetic_limit(*peak, result.work.arithmetic);
  }
  const double of_bandwidth = result.work.bytes / result.kernel.median() / bandwidth;
  const double of_arithmetic =
      arithmetic == 0 ? 0 : result.work.operations / result.kernel.median() / arithmetic;
  // A rate in keys or pixels has no peak to be a share of.
  if (arithmetic == 0 && result.work.unit != "B" && of_bandwidth <= kMeasuringSlack) return true;
  result.share_of_limit = std::max(of_bandwidth, of_arithmetic);
  result.above_limit = *result.share_of_limit > kMeasuringSlack;
  if (result.above_limit) {
    result.report.notes.emplace_back(
        of_bandwidth > of_arithmetic
            ? "above the measured bandwidth: the data may fit in a cache, or the clock be wrong"
            : "above the measured arithmetic rate: it may use matrix units, or the clock be wrong");
  }
  return true;
}

}  // namespace services
}  // namespace polykern
