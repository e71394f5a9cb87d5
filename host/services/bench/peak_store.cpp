#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/services/bench/peak.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/system.hpp"

namespace polykern::services {
namespace {

// Two measurements of one limit differ by about this much.
constexpr double kMeasuringSlack = 1.03;

constexpr std::pair<const char*, double Peak::*> kFigures[] = {
    {"copy_bytes_per_second", &Peak::copy},
    {"read_bytes_per_second", &Peak::read},
    {"f32_per_second", &Peak::f32},
    {"f64_per_second", &Peak::f64},
    {"i32_per_second", &Peak::i32},
    {"pageable_upload_bytes_per_second", &Peak::pageable_upload},
    {"pageable_download_bytes_per_second", &Peak::pageable_download},
    {"pinned_upload_bytes_per_second", &Peak::pinned_upload},
    {"pinned_download_bytes_per_second", &Peak::pinned_download},
    {"transfer_bytes", &Peak::transfer_bytes},
    {"driver_round_trip_seconds", &Peak::driver_round_trip},
    {"library_round_trip_seconds", &Peak::library_round_trip},
    {"library_copied_bytes", &Peak::library_copied_bytes},
    {"launch_and_wait_seconds", &Peak::launch_and_wait},
    {"bare_launch_seconds", &Peak::bare_launch},
    {"library_launch_seconds", &Peak::library_launch}};

core::ProgramCache store_of(const Device& device) {
  const std::filesystem::path& cache = core::state_of(device).context().cache.folder();
  return core::ProgramCache(cache.empty() ? cache : cache / "peaks");
}

std::string key_of(const DeviceInfo& info) {
  return core::digest(core::joined({os::host_name(), info.platform, info.name, info.driver_version,
                                    info.pci_address, std::to_string(info.compute_units)}));
}

double arithmetic_limit(const Peak& peak, DType type) {
  if (type == DType::i32 || type == DType::u32) return peak.i32;
  return type == DType::f32 ? peak.f32 : type == DType::f64 ? peak.f64 : 0;
}

}  // namespace

void store_peak(const Device& device, const Peak& peak) {
  store_of(device).store({key_of(device.info()), device.info().name, to_json(peak)});
}

std::optional<Peak> stored_peak(const Device& device) {
  const auto entry = store_of(device).find(key_of(device.info()));
  if (!entry) return std::nullopt;
  const core::Json stored = core::Json::parse(entry->binary, nullptr, false);
  Peak peak;
  for (const auto& [name, figure] : kFigures) {
    if (!stored.contains(name)) return std::nullopt;  // from another version
    peak.*figure = stored.at(name);
  }
  return peak;
}

bool compare_with_limit(Result& result, const Team& team) {
  if (!result.ok() || team.id() == "serial" || result.kernel.median() <= 0) return true;
  double bandwidth = 0;
  double arithmetic = 0;
  for (const Device& device : team.members()) {
    const std::optional<Peak> peak = stored_peak(device);
    if (!peak) return false;
    bandwidth += std::max(peak->copy, peak->read);
    arithmetic += arithmetic_limit(*peak, result.work.arithmetic);
  }
  const double of_bandwidth = result.work.bytes / result.kernel.median() / bandwidth;
  const double of_arithmetic =
      arithmetic == 0 ? 0 : result.work.operations / result.kernel.median() / arithmetic;
  // Work that is rated by something else, and that no measured peak bounds, has no share worth showing.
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

}  // namespace polykern::services

std::string polykern::to_json(const Peak& peak) {
  core::Json json;
  for (const auto& [name, figure] : services::kFigures) json[name] = peak.*figure;
  return core::json_text(json);
}
