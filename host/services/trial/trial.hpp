#pragma once

#include <polykern/routine.hpp>
#include <polykern/runtime.hpp>

// A trial runs one configuration of a built-in routine on small cases, and verifies the results.
namespace polykern::services {

/// A case's settings, and under "workload" the name of its workload.
using TrialCase = std::map<std::string, std::string>;

/// Those in the routine's trials.json for a job with these traits, the last of which is its type.
std::vector<TrialCase> trial_cases(const std::string& routine, const std::vector<std::string>& traits);
/// The traits of the jobs that a report tries.
std::vector<std::vector<std::string>> reported_jobs(const std::string& routine);

struct VariantTrial {
  Configuration configuration;
  std::vector<TrialCase> cases;
  /// Builds afresh, so that there is a log, and times the kernels.
  bool measures = false;
};

struct TrialOutcome {
  enum class Kind { right, wrong, crashed, hung, unbuilt, unsupported, out_of_memory, failed, interrupted };

  Kind kind = Kind::right;
  std::string detail{};
  std::string answers{};  ///< A digest of the results.
  std::string log{};      ///< What the worker and the driver's compiler said.
  double build_seconds = 0;
  double kernel_seconds = 0;
};
std::string_view name_of(TrialOutcome::Kind kind);

constexpr double kUsualTrialSeconds = 120;
/// POLYKERN_TRIAL_SECONDS, or else the usual limit. With 0 there is no trial before a first use.
double trial_seconds();

TrialOutcome try_in_this_process(const Device& device, const VariantTrial& trial,
                                 const std::stop_token& stop);
/// Throws Error if there can be no worker.
TrialOutcome try_in_worker(const Device& device, const VariantTrial& trial, double seconds,
                           const std::stop_token& stop);

/// Whether it is a GPU that host/workloads/known_gpus.json does not list.
bool is_unknown_gpu(const DeviceInfo& device);
/// Whether the variant must pass a trial there before it is used.
bool needs_trial(const Device& device, const std::string& variant);
/// Empties the cache of the verdicts on variants.
void forget_trials(const RuntimeOptions& options);

}  // namespace polykern::services
