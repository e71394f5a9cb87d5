#include "host/bench/result.hpp"

#include <algorithm>
#include <array>

#include "host/bench/peak.hpp"
#include "runtime/os/pages.hpp"
#include "runtime/os/system.hpp"

namespace polykern::bench {
namespace {

io::List to_list(const std::vector<Share>& shares) {
  io::List list;
  for (const Share& share : shares)
    list.emplace_back(
        io::Record{{"device", share.device}, {"fraction", share.fraction}, {"variant", share.variant}});
  return list;
}

void add_times(io::Record& record, const std::string& kind, const Samples& samples) {
  const auto [low, high] = samples.interval();
  record.push_back({kind + "_seconds", samples.median()});
  record.push_back({kind + "_interval", io::List{low, high}});
  record.push_back({kind + "_samples", samples.seconds});
}

}  // namespace

std::string_view name_of(Status status) {
  constexpr std::array kNames{"ok", "mismatch", "unsupported", "failed"};
  return kNames.at(static_cast<std::size_t>(status));
}

io::Record to_record(const std::map<std::string, std::int64_t>& parameters) {
  io::Record record;
  for (const auto& [name, value] : parameters) record.push_back({name, value});
  return record;
}

std::map<std::string, std::int64_t> parameters_from(const io::Value& record) {
  std::map<std::string, std::int64_t> parameters;
  for (const io::Field& field : record.record())
    parameters[field.key] = static_cast<std::int64_t>(field.value.number());
  return parameters;
}

io::Record to_record(const Result& result) {
  io::Record record{{"workload", result.workload},
                    {"parameters", result.parameters},
                    {"device", result.device},
                    {"device_name", result.device_name},
                    {"implementation", result.implementation},
                    {"variant", result.report.variant},
                    {"variant_parameters", to_record(result.report.parameters)},
                    {"source", result.report.source},
                    {"status", name_of(result.status)},
                    {"verification", result.verification},
                    {"notes", result.report.notes}};
  if (result.status != Status::ok) {
    record.push_back({"message", result.message});
    if (!result.differences.empty()) record.push_back({"differences", result.differences});
    return record;
  }
  add_times(record, "kernel", result.kernel);
  add_times(record, "total", result.total);
  record.insert(record.end(), {{"build_seconds", result.report.build_seconds},
                               {"rate", result.rate()},
                               {"rate_unit", result.work.unit + "/s"},
                               {"bytes", result.work.bytes},
                               {"operations", result.work.operations},
                               {"speedup", or_null(result.speedup)},
                               {"share_of_limit", or_null(result.share_of_limit)},
                               {"above_limit", result.above_limit},
                               {"pace_seconds", or_null(result.pace_seconds)}});
  if (result.report.shares.size() > 1) record.push_back({"shares", to_list(result.report.shares)});
  if (!result.details.empty()) record.push_back({"details", result.details});
  return record;
}

io::Record to_record(const Report& report) {
  return {{"device", report.device},
          {"variant", report.variant},
          {"variant_parameters", to_record(report.parameters)},
          {"source", report.source},
          {"kernel_seconds", report.kernel_seconds},
          {"total_seconds", report.total_seconds},
          {"build_seconds", report.build_seconds},
          {"pieces", report.pieces},
          {"shares", to_list(report.shares)}};
}

io::Record describe_device(const DeviceInfo& info) {
  return {{"id", info.id},
          {"name", info.name},
          {"backend", name_of(info.backend)},
          {"type", name_of(info.type)},
          {"vendor", info.vendor},
          {"platform", info.platform},
          {"architecture", info.architecture},
          {"api_version", info.api_version},
          {"driver_version", info.driver_version},
          {"compute_units", info.compute_units},
          {"memory_bytes", info.memory_bytes}};
}

io::Record describe_machine(const std::vector<Device>& devices) {
  io::List described;
  for (const Device& device : devices) {
    io::Record record = describe_device(device.info());
    if (const std::optional<Peak> peak = stored_peak(device)) {
      record.push_back({"peak", io::Record{{"bytes_per_second", std::max(peak->copy, peak->read)},
                                           {"f32_per_second", peak->f32},
                                           {"f64_per_second", peak->f64}}});
    }
    described.emplace_back(std::move(record));
  }
  return {{"host", os::host_name()},
          {"system", os::system_name()},
          {"processor", os::processor().name},
          {"memory_bytes", os::total_memory()},

          {"devices", described}};
}

}  // namespace polykern::bench
