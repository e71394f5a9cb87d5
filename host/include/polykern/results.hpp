#pragma once

#include <concepts>
#include <filesystem>
#include <polykern/call.hpp>
#include <polykern/compare.hpp>
#include <polykern/runtime.hpp>
#include <variant>

// What the services measure. docs/reference/formats.md describes their JSON.

namespace polykern {

/// A named value, such as {"size", 1024}.
struct Field {
  using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>, Shape>;

  Field(std::string name, Value held) : key(std::move(name)), value(std::move(held)) {}
  Field(std::string name, std::unsigned_integral auto number)
    requires(!std::same_as<decltype(number), bool>)
      : Field(std::move(name), static_cast<std::int64_t>(number)) {}
  Field(std::string name, std::same_as<std::string_view> auto text)
      : Field(std::move(name), std::string(text)) {}

  std::string key;
  Value value;
};
using Fields = std::vector<Field>;

/// Times in seconds, in the order taken.
struct POLYKERN_API Samples {
  struct Interval {
    double low;
    double high;
  };
  std::vector<double> seconds;

  /// 0 if there are none.
  double median() const;
  /// The median's 95% confidence interval, from order statistics. Under six samples it is their whole range.
  Interval interval() const;
  /// Half the interval's width, over the median.
  double noise() const;
};

/// What one run must do, whoever does it.
struct Work {
  double bytes = 0;               ///< Each input read once, and each output written once.
  double operations = 0;          ///< Arithmetic, with a multiply-add as two.
  DType arithmetic = DType::f32;  ///< Whose peak bounds `operations`; `opaque` if no measured peak does.
  double amount = 1;              ///< What the rate counts,
  std::string unit = "runs";      ///< in "B", "FLOP", "cells", "keys" and so on.
  double serial_seconds = 0;      ///< An estimate, only to decide whether `serial` fits the time budget.
};

enum class Status { ok, mismatch, unsupported, failed };
POLYKERN_API std::string_view name_of(Status status);

/// Where an output of a kernel differs from its reference.
struct OutputDifference : Difference {
  std::string output{};
  std::string reference{};
};

/// One implementation of one case on one device or team. Only a verified result has samples.
struct Result {
  std::string workload{};
  Fields parameters{};
  std::string device{};
  std::string device_name{};
  std::string implementation = "polykern";  ///< Or a peer's name.
  Status status = Status::ok;
  std::string message{};  ///< Why it is not ok.
  std::vector<OutputDifference> differences{};
  std::string verification{};  ///< How it was checked.
  Report report{};             ///< Of the first, cold run: its variant, parameters, notes and build time.
  Work work{};
  Samples kernel{};                 ///< With the data already on the device.
  Samples total{};                  ///< From host memory to host memory.
  std::optional<double> speedup{};  ///< Over `serial`, by kernel time, where that was measured.
  /// Of the device's bandwidth or arithmetic rate, whichever bounds the work, where `peak` has measured them.
  std::optional<double> share_of_limit{};
  bool above_limit = false;
  /// On a CPU, the lower quartile of a fixed computation's times, between turns. It rises on a busy machine.
  std::optional<double> pace_seconds{};
  Fields details{};  ///< For people to read. Nothing may depend on them.
  /// From `bench`: the host's time for each of many back-to-back calls on resident data, with one final wait.
  Samples call{};

  bool ok() const { return status == Status::ok; }
  /// In `work.unit` a second; 0 if the run was too short for the clock.
  double rate() const { return kernel.median() > 0 ? work.amount / kernel.median() : 0; }
};

/// A device as a results file records it.
struct DeviceRecord {
  struct Limits {
    double bytes_per_second = 0;
    double f32_per_second = 0;
    double f64_per_second = 0;
  };
  std::string id{}, name{}, backend{}, type{}, vendor{}, platform{}, architecture{};
  std::string api_version{}, driver_version{};
  std::uint64_t compute_units = 0;
  std::uint64_t memory_bytes = 0;
  std::optional<Limits> peak{};
};
POLYKERN_API DeviceRecord record_of(const DeviceInfo& info);

struct Machine {
  std::string host{}, system{}, processor{};
  std::uint64_t memory_bytes = 0;
  std::vector<DeviceRecord> devices{};
};
/// This machine, with each device of the teams once, and its limits where `peak` has measured them.
POLYKERN_API Machine machine_of(const std::vector<Team>& teams);

/// Polykern's speed as a share of a peer's, by call time, over some of a sweep's cases.
struct Score {
  std::optional<double> geomean{};  ///< Of the cases that both ran; empty if there are none.
  std::optional<double> worst{};    ///< 0 if polykern failed a case.
  std::size_t cases = 0;            ///< All that were drawn.
};

struct Scores : Score {
  Score small{};
  Score large{};
};

/// One case of a sweep on one device.
struct SweptCase {
  std::string problem{};  ///< As `describe_case` gives it.
  bool large = false;
  std::optional<double> seconds{};       ///< Of polykern's call; empty if it failed.
  std::optional<double> peer_seconds{};  ///< Empty if the peer failed, or there is none.
  std::optional<double> share{};
  std::optional<double> share_without_allowance{};
  std::string message{};  ///< Why one of them failed.
};

/// A case that took noticeably longer than a larger one, and did so again when the two were timed in turns.
struct Inversion {
  std::string smaller{};  ///< As `describe_case` gives it.
  std::string larger{};   ///< It has the same options, and no shorter extent.
  double smaller_seconds = 0;
  double larger_seconds = 0;
};

struct DeviceSweep : Scores {
  std::string device{};
  std::string peer{};         ///< Empty if there is none.
  std::string peer_device{};  ///< The same hardware, through the back end that the peer needs.
  /// What a bare launch costs beyond one on `peer_device`. It is taken once from the time of each call.
  double launch_allowance_seconds = 0;
  Scores without_allowance{};
  std::size_t failed = 0;    ///< Cases that polykern got wrong or could not run.
  std::size_t programs = 0;  ///< Compiled, or loaded from the cache, for these cases.
  std::vector<SweptCase> shares{};
  std::size_t pairs = 0;                ///< Of a smaller and a larger case, whose times were compared.
  std::vector<Inversion> inversions{};  ///< At most one for each smaller case, the worst first.
};

/// What `sweep` found. Its own score is over the cases of all devices, and `cases` counts those of one.
struct Sweep : Score {
  std::uint64_t seed = 0;
  std::size_t failed = 0;
  std::vector<DeviceSweep> devices{};
  std::size_t inversions = 0;  ///< On all devices.
};

/// What one call of `bench`, `sweep`, `study` or `compare` found on one machine.
struct Results {
  Machine machine{};
  std::vector<Result> results{};
  std::string study{};
  std::vector<std::string> findings{};
  std::vector<std::string> varies{};       ///< The parameters in which a study's arms differ.
  std::optional<std::string> reference{};  ///< What `compare` checked against, such as "right.npy, opencl:0".
  std::vector<std::string> notes{};
  std::string version{polykern::version()};  ///< Of the polykern that measured.
  std::optional<Sweep> sweep{};
  std::filesystem::path diff_image{};  ///< The picture that `compare` saved, if it did.

  std::size_t count(Status status) const { return std::ranges::count(results, status, &Result::status); }
};

/// Throws InputError, naming the file, if it is damaged or from a newer schema.
POLYKERN_API Results load_results(const std::filesystem::path& path);

// JSON has no NaN or infinity, so those become the strings "nan", "inf" and "-inf".
POLYKERN_API std::string to_json(const Results& results);
POLYKERN_API std::string to_json(const Machine& machine);
POLYKERN_API std::string to_json(const DeviceRecord& device);
POLYKERN_API std::string to_json(const Report& report);
POLYKERN_API std::string to_json(const Fields& fields);

/// How a caller follows and stops a service. Each member may be left empty.
struct Monitor {
  std::stop_token stop{};
  /// Hears what is being worked on and the fraction done, on any thread but one at a time.
  std::function<void(std::string_view, double)> on_progress{};
  /// Hears of what was skipped or assumed.
  std::function<void(std::string_view)> on_notice{};
  /// Hears the results of each case as it is finished.
  std::function<void(const std::vector<Result>&)> on_results{};
  /// Hears what a kernel in a worker process has printed.
  std::function<void(std::string_view)> on_printed{};

  void progress(std::string_view label, double fraction) const {
    if (on_progress) on_progress(label, fraction);
  }
  void notice(std::string_view text) const {
    if (on_notice) on_notice(text);
  }
};

}  // namespace polykern
