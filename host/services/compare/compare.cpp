#include <fmt/core.h>

#include <algorithm>
#include <polykern/compare.hpp>
#include <polykern/error.hpp>

#include "host/services/bench/cases.hpp"
#include "host/services/bench/measure.hpp"
#include "host/services/kernel/isolated.hpp"
#include "host/services/kernel/piped.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace {

using Callable = std::function<std::vector<AnyArray>(const Device&)>;

template <class Action>
void attempt(Trial& trial, Action action) {
  try {
    action();
  } catch (const Error& error) {
    services::rethrow_unless_failure(error);
    trial.error = error.what();
    trial.agrees = false;
  }
}

void check(Trial& trial, const Callable& work, services::Comparison& comparison) {
  const double built_before = trial.device.activity().build_seconds;
  std::vector<services::Output> outputs;
  for (const AnyArray& array : work(trial.device)) outputs.push_back({.array = array});
  trial.device.finish();
  trial.build_seconds = trial.device.activity().build_seconds - built_before;
  Result result;
  trial.differences = comparison.examine(outputs, trial.device.info().id, result);
  trial.agrees = result.ok();
}

// The kernel time, and the total.
services::Timing time_once(const Device& device, const Callable& work) {
  const double built_before = device.activity().build_seconds;
  const double start = core::now();
  const std::optional<double> kernels = core::state_of(device).stopwatch().kernel_seconds([&] {
    for (const AnyArray& output : work(device)) output.read_bytes();
  });
  const double total = core::now() - start - (device.activity().build_seconds - built_before);
  return {std::min(kernels.value_or(total), total), total};
}

}  // namespace

std::vector<Trial> compare(const std::vector<Device>& devices, const Callable& work,
                           const CompareOptions& options) {
  services::Comparison comparison(options);
  std::vector<Trial> trials;
  for (const Device& device : devices) {
    Trial& trial = trials.emplace_back(Trial{device});
    attempt(trial, [&] { check(trial, work, comparison); });
  }

  std::vector<Samples> kernels(trials.size());
  std::vector<Samples> totals(trials.size());
  std::vector<services::Contender> contenders;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const auto run = [&, index] {
      services::Timing timing{1, 1};  // a steady time ends the turns of one that has dropped out
      if (trials[index].agrees) attempt(trials[index], [&] { timing = time_once(devices[index], work); });
      return timing;
    };
    if (trials[index].agrees) contenders.push_back({run, &kernels[index], &totals[index]});
  }
  services::sample_in_turns(contenders, {.budget_seconds = options.seconds});
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (!trials[index].agrees) continue;
    trials[index].kernel_seconds = kernels[index].median();
    trials[index].kernel_noise = kernels[index].noise();
    trials[index].total_seconds = totals[index].median();
  }
  return trials;
}

Results compare(const std::vector<Device>& devices, const KernelJob& job, double seconds,
                const Monitor& monitor) {
  services::require_positive(seconds, "seconds");
  const services::PipedInputs piped(job);
  services::Comparison comparison(job, monitor);
  std::vector<services::IsolatedJob> rows;
  for (const Device& device : devices) {
    rows.push_back({device, piped.job, {.sampling_seconds = seconds}});
    if (!job.cuda.empty() && device.info().capabilities().builds_cuda)
      rows.push_back({device, piped.job, {.twin = true, .sampling_seconds = seconds}});
  }
  if (!job.cuda.empty()) {
    const os::InputFile must_exist(job.cuda);
    if (rows.size() == devices.size())
      monitor.notice(fmt::format("warning: {} was not run: that needs a CUDA device", job.cuda.string()));
  }

  Results all{machine_of({devices.begin(), devices.end()})};
  services::run_in_turns(rows, monitor, [&](const services::IsolatedJob& row, services::Outcome outcome) {
    if (!outcome.failure) comparison.examine(outcome.outputs, row.label(), outcome.result);
    all.results.push_back(outcome.result);
  });
  all.diff_image = comparison.save_diff_image();
  all.reference = comparison.origins();
  if (all.count(Status::ok) != 0 && all.reference->empty()) {
    monitor.notice("warning: the kernel has no output, so nothing was compared");
  } else if (all.count(Status::ok) + all.count(Status::mismatch) == 1 && job.expect.empty()) {
    monitor.notice(
        "warning: only one device ran, so nothing was compared; `expect` checks against a known answer");
  }
  return all;
}

}  // namespace polykern
