#include <fmt/core.h>

#include <algorithm>
#include <polykern/compare.hpp>
#include <polykern/error.hpp>

#include "host/bench/sampling.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"

namespace polykern {
namespace {

using Work = std::function<std::vector<AnyArray>(const Device&)>;

template <class Action>
void attempt(Trial& trial, Action action) {
  try {
    action();
  } catch (const InputError&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    trial.error = error.what();
    trial.agrees = false;
  }
}

void check(Trial& trial, const Work& work, std::optional<std::vector<AnyArray>>& reference,
           const Tolerance& tolerance) {
  const double built_before = trial.device.activity().build_seconds;
  const std::vector<AnyArray> outputs = work(trial.device);
  trial.device.finish();
  trial.build_seconds = trial.device.activity().build_seconds - built_before;
  if (!reference) {
    std::vector<AnyArray> copies;  // the next call may write to the same arrays
    for (const AnyArray& output : outputs) copies.push_back(output.clone());
    reference = copies;
  }
  if (outputs.size() != reference->size())
    throw InputError(fmt::format("the work returned {} arrays on {}, where {} are expected", outputs.size(),
                                 trial.device.info().id, reference->size()));
  for (std::size_t index = 0; index < outputs.size(); ++index)
    trial.differences.push_back(difference(outputs[index], (*reference)[index], tolerance));
  trial.agrees =
      std::ranges::all_of(trial.differences, [](const Difference& found) { return found.count == 0; });
}

// The kernel time, and the total.
bench::Timing time_once(const Device& device, const Work& work) {
  const double built_before = device.activity().build_seconds;
  const double start = core::now();
  const std::optional<double> kernels = core::state_of(device).stopwatch().kernel_seconds([&] {
    for (const AnyArray& output : work(device)) output.read_bytes();
  });
  const double total = core::now() - start - (device.activity().build_seconds - built_before);
  return {std::min(kernels.value_or(total), total), total};
}

}  // namespace

std::vector<Trial> compare(const std::vector<Device>& devices, const Work& work,
                           const CompareOptions& options) {
  std::optional<std::vector<AnyArray>> reference;
  if (!options.expected.empty()) reference = options.expected;
  std::vector<Trial> trials;
  for (const Device& device : devices) {
    Trial& trial = trials.emplace_back(Trial{device});
    attempt(trial, [&] { check(trial, work, reference, options.tolerance); });
  }

  std::vector<bench::Samples> kernels(trials.size());
  std::vector<bench::Samples> totals(trials.size());
  std::vector<bench::Contender> contenders;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const auto run = [&, index] {
      bench::Timing timing{1, 1};  // a steady time ends the turns of one that has dropped out
      if (trials[index].agrees) attempt(trials[index], [&] { timing = time_once(devices[index], work); });
      return timing;
    };
    if (trials[index].agrees) contenders.push_back({run, &kernels[index], &totals[index]});
  }
  bench::sample_in_turns(contenders, {.budget_seconds = options.seconds});
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (!trials[index].agrees) continue;
    trials[index].kernel_seconds = kernels[index].median();
    trials[index].kernel_noise = kernels[index].noise();
    trials[index].total_seconds = totals[index].median();
  }
  return trials;
}

}  // namespace polykern
