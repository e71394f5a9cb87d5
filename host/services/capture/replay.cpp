#include <fmt/core.h>

#include "host/services/bench/cases.hpp"
#include "host/services/capture/index.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace {

Results compare_saved(const std::vector<Device>& devices, const SavedLaunch& launch, double seconds,
                      const Monitor& monitor) {
  try {
    return compare(devices, launch.job, seconds, monitor);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", (launch.folder / services::kLaunchIndex).string(), error.what()));
  }
}

Replay::Launch verdict_on_launch(const std::string& name, const std::string& kernel,
                                 const std::vector<Result>& results) {
  Replay::Launch verdict{name, kernel};
  const Result* fastest = nullptr;
  for (const Result& result : results) {
    if (result.status == Status::mismatch) verdict.differs_on.push_back(result.device);
    if (!result.ok() && result.status != Status::mismatch) verdict.failed_on.push_back(result.device);
    if (result.ok() && (fastest == nullptr || result.kernel.median() < fastest->kernel.median()))
      fastest = &result;
  }
  if (fastest != nullptr) verdict.fastest = fastest->device;
  return verdict;
}

bool may_depend_on_chosen_groups(const KernelJob& job) {
  if (!job.local.empty()) return false;
  const std::string text = os::read_file(job.file);
  return std::ranges::any_of(std::array{"get_local_", "get_group_id", "get_num_groups"},
                             [&](const char* query) { return core::contains(text, query); });
}

}  // namespace

Replay compare(const std::vector<Device>& devices, const std::vector<SavedLaunch>& launches, double seconds,
               const Monitor& monitor) {
  services::require_positive(seconds, "seconds");
  Replay replay{.results = {.machine = machine_of({devices.begin(), devices.end()}),
                            .reference = "the recorded results"}};
  for (const SavedLaunch& launch : launches) {
    const std::string name =
        (std::filesystem::absolute(launch.folder) / "").lexically_normal().parent_path().filename().string();
    Monitor for_launch{.stop = monitor.stop, .on_notice = [&](std::string_view text) {
                         monitor.notice(fmt::format("{}: {}", name, text));
                       }};
    for_launch.on_progress = [&](std::string_view label, double fraction) {
      monitor.progress(
          fmt::format("{} on {}", name, label),
          (static_cast<double>(replay.launches.size()) + fraction) / static_cast<double>(launches.size()));
    };
    Results found = compare_saved(devices, launch, seconds, for_launch);
    for (Result& result : found.results) {
      result.parameters.insert(result.parameters.begin(), {"launch", name});
      if (result.ok() && !launch.job.before.empty()) result.verification = "against the recorded result";
    }
    replay.launches.push_back(verdict_on_launch(name, launch.job.kernel, found.results));
    if (!replay.launches.back().differs_on.empty() && may_depend_on_chosen_groups(launch.job)) {
      for_launch.notice(
          "the program gave no work-group size, so each device chose its own: set one with --local");
    }
    if (monitor.on_results) monitor.on_results(found.results);
    std::ranges::move(found.results, std::back_inserter(replay.results.results));
    if (!found.diff_image.empty()) replay.results.diff_image = found.diff_image;
  }
  return replay;
}

}  // namespace polykern
