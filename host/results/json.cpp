#include "host/results/json.hpp"

#include <fmt/core.h>

#include "runtime/core/sizes.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace {

using core::Json;
using core::read_if_present;

constexpr int kSchema = 1;
constexpr std::size_t kLargestFile = 256 * core::kMiB;

void write_samples(Json& json, const std::string& kind, const Samples& samples) {
  const auto [low, high] = samples.interval();
  json[kind + "_seconds"] = samples.median();
  json[kind + "_interval"] = {low, high};
  json[kind + "_samples"] = samples.seconds;
}

Samples read_samples(const Json& json, const std::string& kind) {
  Samples samples{json.value(kind + "_samples", std::vector<double>())};
  if (samples.seconds.empty()) samples.seconds.push_back(json.at(kind + "_seconds"));
  if (std::ranges::min(samples.seconds) < 0) throw InputError(fmt::format("a {} time is negative", kind));
  return samples;
}

Status status_named(const std::string& name) {
  for (const Status status : {Status::ok, Status::mismatch, Status::unsupported, Status::failed}) {
    if (name_of(status) == name) return status;
  }
  throw InputError(fmt::format("\"{}\" is not a status", name));
}

Field::Value value_from(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array() && std::ranges::all_of(json, &Json::is_string))
    return json.get<std::vector<std::string>>();
  return json.dump();
}

Json json_of(const Difference::Element& element) {
  return {{"index", element.index},
          {"actual", static_cast<double>(element.actual)},
          {"expected", static_cast<double>(element.expected)},
          {"ulps", element.ulps}};
}

Difference::Element element_from(const Json& json) {
  const auto real = [&](const char* key) {
    const Json& value = json.at(key);  // which may be "nan" or "inf"
    return value.is_string() ? std::strtod(value.get<std::string>().c_str(), nullptr) : value.get<double>();
  };
  return {json.at("index"), real("actual"), real("expected"), real("ulps")};
}

}  // namespace

POLYKERN_JSON(Machine, host, system, processor, memory_bytes, devices)
POLYKERN_JSON(Score, geomean, worst, cases)
POLYKERN_JSON(Scores, geomean, worst, cases, small, large)
POLYKERN_JSON(SweptCase, problem, large, seconds, peer_seconds, share, share_without_allowance, message)
POLYKERN_JSON(Inversion, smaller, larger, smaller_seconds, larger_seconds)
POLYKERN_JSON(DeviceSweep, device, peer, peer_device, geomean, worst, cases, small, large,
              launch_allowance_seconds, without_allowance, failed, programs, shares, pairs, inversions)
POLYKERN_JSON(Sweep, geomean, worst, cases, seed, failed, devices, inversions)

void to_json(Json& json, const Fields& fields) {
  json = Json::object();
  for (const Field& field : fields)
    std::visit([&](const auto& held) { json[field.key] = held; }, field.value);
}

void from_json(const Json& json, Fields& fields) {
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>())
    fields.emplace_back(key, value_from(value));
}

void to_json(Json& json, const OutputDifference& difference) {
  json = {{"output", difference.output},
          {"reference", difference.reference},
          {"count", difference.count},
          {"first", json_of(difference.first)},
          {"worst", json_of(difference.worst)}};
}

void to_json(Json& json, const Report& report) {
  json = {{"device", report.device},
          {"variant", report.variant},
          {"variant_parameters", report.parameters},
          {"source", report.source},
          {"kernel_seconds", report.kernel_seconds},
          {"total_seconds", report.total_seconds},
          {"build_seconds", report.build_seconds},
          {"pieces", report.pieces},
          {"shares", report.shares},
          {"notes", report.notes}};
}

void from_json(const Json& json, Report& value) {
  value.variant = json.at("variant");
  read_if_present(json, "variant_parameters", value.parameters);
  POLYKERN_JSON_EACH(POLYKERN_JSON_READ, device, source, kernel_seconds, total_seconds, build_seconds, pieces,
                     shares, notes)
}

void to_json(Json& json, const Result& result) {
  json = {{"workload", result.workload},
          {"parameters", result.parameters},
          {"device", result.device},
          {"device_name", result.device_name},
          {"implementation", result.implementation},
          {"variant", result.report.variant},
          {"variant_parameters", result.report.parameters},
          {"source", result.report.source},
          {"status", name_of(result.status)},
          {"verification", result.verification},
          {"notes", result.report.notes}};
  if (!result.ok()) {
    json["message"] = result.message;
    if (!result.differences.empty()) json["differences"] = result.differences;
    return;
  }
  write_samples(json, "kernel", result.kernel);
  // A sweep times calls, and no transfers.
  const bool has_calls = !result.call.seconds.empty();
  if (!has_calls || !result.total.seconds.empty()) write_samples(json, "total", result.total);
  if (has_calls) write_samples(json, "call", result.call);
  json.update({{"build_seconds", result.report.build_seconds},
               {"rate", result.rate()},
               {"rate_unit", result.work.unit + "/s"},
               {"bytes", result.work.bytes},
               {"operations", result.work.operations},
               {"speedup", result.speedup},
               {"share_of_limit", result.share_of_limit},
               {"above_limit", result.above_limit},
               {"pace_seconds", result.pace_seconds}});
  if (result.report.shares.size() > 1) json["shares"] = result.report.shares;
  if (!result.details.empty()) json["details"] = result.details;
}

void from_json(const Json& json, Result& value) {
  value = {.workload = json.at("workload"),
           .parameters = json.at("parameters"),
           .device = json.at("device"),
           .implementation = json.at("implementation"),
           .status = status_named(json.at("status")),
           .report = json};
  POLYKERN_JSON_EACH(POLYKERN_JSON_READ, device_name, message, verification, speedup, share_of_limit,
                     above_limit, pace_seconds, details)
  for (const Json& one : json.value("differences", Json::array())) {
    value.differences.push_back(
        {{one.at("count"), element_from(one.at("first")), element_from(one.at("worst"))},
         one.at("output"),
         one.at("reference")});
  }
  if (!value.ok()) return;
  value.kernel = read_samples(json, "kernel");
  const bool has_calls = json.contains("call_seconds");
  if (!has_calls || json.contains("total_seconds")) value.total = read_samples(json, "total");
  if (has_calls) value.call = read_samples(json, "call");
  const std::string unit = json.value("rate_unit", "");
  value.work = {.bytes = json.value("bytes", 0.0),
                .operations = json.value("operations", 0.0),
                .amount = json.value("rate", 0.0) * value.kernel.median(),
                .unit = unit.substr(0, unit.rfind("/s"))};
}

void to_json(Json& json, const DeviceRecord& value) {
  POLYKERN_JSON_EACH(POLYKERN_JSON_WRITE, id, name, backend, type, vendor, platform, architecture,
                     api_version, driver_version, compute_units, memory_bytes)
  if (!value.peak) return;
  json["peak"] = {{"bytes_per_second", value.peak->bytes_per_second},
                  {"f32_per_second", value.peak->f32_per_second},
                  {"f64_per_second", value.peak->f64_per_second}};
}

void from_json(const Json& json, DeviceRecord& value) {
  value.id = json.at("id");
  POLYKERN_JSON_EACH(POLYKERN_JSON_READ, name, backend, type, vendor, platform, architecture, api_version,
                     driver_version, compute_units, memory_bytes)
  if (!json.contains("peak")) return;
  const Json& peak = json.at("peak");
  value.peak = {peak.at("bytes_per_second"), peak.at("f32_per_second"), peak.value("f64_per_second", 0.0)};
}

std::string_view name_of(Status status) {
  return std::array{"ok", "mismatch", "unsupported", "failed"}.at(static_cast<std::size_t>(status));
}

std::string to_json(const Machine& machine) { return core::json_text(machine); }
std::string to_json(const DeviceRecord& device) { return core::json_text(device); }
std::string to_json(const Report& report) { return core::json_text(report); }
std::string to_json(const Fields& fields) { return core::json_text(fields); }

std::string to_json(const Results& value) {
  Json json{{"schema", kSchema}};
  POLYKERN_JSON_EACH(POLYKERN_JSON_WRITE, version, machine, results)
  if (!value.study.empty()) {
    POLYKERN_JSON_EACH(POLYKERN_JSON_WRITE, study, findings, varies)
  }
  if (value.reference) json["reference"] = value.reference;
  if (!value.diff_image.empty()) json["diff_image"] = value.diff_image;
  if (value.sweep) json["sweep"] = value.sweep;
  json["notes"] = value.notes;
  return core::json_text(json);
}

Results load_results(const std::filesystem::path& path) {
  const Json json = core::parse_json(os::read_file(path, kLargestFile), path.string());
  try {
    if (json.at("schema").get<double>() <= kSchema) {
      for (const char* required : {"host", "devices"}) json.at("machine").at(required);
      Results value{.machine = json.at("machine"), .results = json.at("results"), .version = ""};
      POLYKERN_JSON_EACH(POLYKERN_JSON_READ, study, findings, varies, reference, notes, version, sweep,
                         diff_image)
      return value;
    }
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is not a whole results file: {}", path.string(), error.what()));
  }
  core::refuse_schema(path.string(), json.at("schema"), kSchema);
}

}  // namespace polykern
