#pragma once

#include <optional>
#include <polykern/call.hpp>

#include "host/bench/statistics.hpp"
#include "host/bench/workload.hpp"

namespace polykern::bench {

enum class Status { ok, mismatch, unsupported, failed };

/// One implementation of one problem on one device. Only a verified result has samples.
struct Result {
  std::string workload;
  io::Record parameters;
  std::string device;
  std::string device_name;
  std::string implementation = "polykern";
  Status status = Status::ok;
  std::string message;       ///< Why it is not ok.
  io::List differences;      ///< Where the outputs of a user's kernel differ from their reference.
  std::string verification;  ///< How it was checked.
  Report report;             ///< Of the first, cold run: its variant, parameters, notes and build time.
  Work work;
  Samples kernel;                 ///< With the data already on the device.
  Samples total;                  ///< From host memory to host memory.
  std::optional<double> speedup;  ///< Over `serial`, by kernel time, where that was measured.
  /// Of the device's bandwidth or arithmetic rate, whichever bounds the work, where `peak` has measured them.
  std::optional<double> share_of_limit;
  bool above_limit = false;
  /// On a CPU, the least `bench::pace_seconds` while it was sampled.
  std::optional<double> pace_seconds;
  io::Record details;  ///< For people to read. Nothing may depend on them.

  /// In `work.unit` a second; 0 if the run was too short for the clock.
  double rate() const { return kernel.median() > 0 ? work.amount / kernel.median() : 0; }
};

std::string_view name_of(Status status);

/// How JSON gives a figure that is not known.
inline io::Value or_null(std::optional<double> number) { return number ? io::Value(*number) : io::Value(); }
io::Record to_record(const Result& result);
/// A variant's parameters, to JSON and back.
io::Record to_record(const std::map<std::string, std::int64_t>& parameters);
std::map<std::string, std::int64_t> parameters_from(const io::Value& record);
/// The host and its drivers, which a results file is read against.
io::Record describe_machine(const std::vector<Device>& devices);
/// The facts that every listing of a device has.
io::Record describe_device(const DeviceInfo& info);
/// `device`, `variant`, times and `shares`.
io::Record to_record(const Report& report);

}  // namespace polykern::bench
