#pragma once

#include <polykern/kernel_job.hpp>
#include <polykern/workload.hpp>

namespace polykern {

struct Attempt {
  Configuration configuration{};       ///< Of a workload.
  std::vector<std::string> defines{};  ///< Of a kernel file, such as "TILE=16".
  Result result{};                     ///< Its status tells whether it built, ran and was right.

  double seconds() const { return result.kernel.median(); }
};

/// One search: a case, or a kernel file, on one device.
struct Tuning {
  std::string workload{};
  std::string problem{};  ///< The case, such as "matmul size=1024 precision=f32".
  std::string device{};
  std::vector<Attempt> attempts{};  ///< The first is the configuration that was in effect.
  /// The best that beat the first beyond the noise. For a kernel file, else the first.
  std::optional<Attempt> winner{};
  double default_seconds = 0;           ///< The first's time.
  std::vector<std::string> traits{};    ///< Of the jobs that the winner is for.
  std::filesystem::path tuning_file{};  ///< Where the winner was stored, if it was.
  std::string message{};                ///< Why nothing could be timed, if so.
  std::size_t combinations = 0;         ///< For a kernel file: how many there are to try.
};

struct TuneOptions {
  double seconds = 60;  ///< For all the searches together.
  /// After this long a candidate has hung. By default 15 seconds and 50 runs of the first.
  std::optional<double> timeout{};
  Settings settings{};        ///< The workloads' cases, as for `bench`.
  Configuration start{};      ///< A variant to keep to, and values to start from.
  bool from_scratch = false;  ///< Starts only from `start`, not from shipped values too.
  /// For a kernel file: macros and their values. The first combination is the reference, unless the job has
  /// one.
  std::vector<std::pair<std::string, std::vector<std::string>>> defines_to_try{};
  Monitor monitor{};                              ///< After a stop, the best so far is stored and returned.
  std::function<void(const Tuning&)> on_tuned{};  ///< Hears of each search as it ends.
};

/// Searches for the fastest variant and parameters that give the right answer, for each case on each device.
/// A winner goes to the device's tuning file, and the next run uses it.
///
/// Built-in workloads run in a worker process, where a crash or a hang costs one candidate. Your own run in
/// this process, with no `timeout`. If a candidate ends the process, the next search skips it.
POLYKERN_API std::vector<Tuning> tune(const std::vector<Device>& devices,
                                      const std::vector<Workload>& workloads,
                                      const TuneOptions& options = {});

/// Tries the combinations of `options.defines_to_try`, each in a worker process. The winner goes to the
/// device's tuning file, for jobs with the same source that ask for `tuned`.
POLYKERN_API std::vector<Tuning> tune(const std::vector<Device>& devices, const KernelJob& job,
                                      const TuneOptions& options);

POLYKERN_API std::string to_json(const Tuning& tuning);
/// The default of RuntimeOptions::tuning_file; empty if the user has no home.
POLYKERN_API std::filesystem::path default_tuning_file();

}  // namespace polykern
