#pragma once

#include <polykern/workload.hpp>

namespace polykern {

/// Runs the workload's cases with each variant, on each member and then on the team, and throws CheckError,
/// naming the variant, for a wrong answer. Returns the names of those that ran: a variant that a device
/// cannot run is skipped.
POLYKERN_API std::vector<std::string> verify(const Team& team, const Workload& workload,
                                             const Settings& settings = {});

struct BenchOptions {
  /// A value may be a list, as in {"size", "512,1024"}, and each combination is a case.
  Settings settings{};
  Configuration forced{};    ///< A variant and parameters to use in place of the tuned ones.
  double seconds = 0.4;      ///< The most to spend sampling each result.
  bool peers = false;        ///< Measures vendors' libraries too, where they are installed.
  bool slow_serial = false;  ///< Measures `serial` even where one run takes over ten times `seconds`.
  Monitor monitor{};
};

/// Verifies and times each case on each team. A failure or a wrong answer is that result's status; only
/// InputError and Cancelled are thrown.
POLYKERN_API Results bench(const std::vector<Team>& teams, const std::vector<Workload>& workloads,
                           const BenchOptions& options = {});

struct SweepOptions {
  /// By default, the hardware that `auto` picks, through each of its back ends but `serial`.
  std::vector<Team> teams{};
  std::size_t cases = 60;
  std::uint64_t seed = 1;
  Settings settings{};  ///< One value for each of any that the workload does not draw, such as `precision`.
  Configuration forced{};  ///< A variant and parameters to use in place of the tuned ones.
  /// The most to spend sampling each result: by default 0.06 on a GPU, and 0.2 on a CPU.
  std::optional<double> seconds{};
  bool peers = true;  ///< Without them there are times, but no shares.
  Monitor monitor{};
};

/// Verifies and times cases that the workload draws from a seed, beside the vendor's library for the same
/// hardware, and scores them in `Results::sweep`. It also lists any case that takes longer than a larger one.
/// GPUs get larger cases than CPUs. It throws as `bench` does.
POLYKERN_API Results sweep(const Runtime& runtime, const Workload& workload,
                           const SweepOptions& options = {});

struct StudyOptions {
  std::vector<Team> teams{};  ///< By default, each device of the runtime.
  bool quick = false;         ///< Fewer and smaller cases.
  Monitor monitor{};
};

POLYKERN_API std::vector<std::string> study_names();
/// Runs an experiment on the built-in workloads, and says in `findings` what its numbers show.
POLYKERN_API Results study(const Runtime& runtime, std::string_view name, const StudyOptions& options = {});

/// What a device can do at best, by the host's clock. A figure is 0 where it does not apply.
struct Peak {
  double copy_bytes_per_second = 0;  ///< Read and written together.
  double read_bytes_per_second = 0;
  double f32_per_second = 0, f64_per_second = 0, i32_per_second = 0;  ///< A multiply-add counts as two.
  // Through the driver alone.
  double pageable_upload_bytes_per_second = 0, pageable_download_bytes_per_second = 0;
  double pinned_upload_bytes_per_second = 0, pinned_download_bytes_per_second = 0;
  // Moving ordinary memory up and down again, and what the library copied to do it.
  double transfer_bytes = 0, library_copied_bytes = 0;
  double driver_round_trip_seconds = 0, library_round_trip_seconds = 0;
  // Of an empty kernel.
  double launch_and_wait_seconds = 0, bare_launch_seconds = 0, library_launch_seconds = 0;
};

struct PeakOptions {
  std::size_t transfer_size = std::size_t{256} << 20;  ///< Bytes to move to the device and back.
  std::stop_token stop{};
};

/// Measures a device's limits, and keeps them in the cache folder for `bench` to compare its results with.
/// Throws DeviceError if a kernel's result is wrong.
POLYKERN_API Peak peak(const Device& device, const PeakOptions& options = {});
POLYKERN_API std::string to_json(const Peak& peak);

}  // namespace polykern
