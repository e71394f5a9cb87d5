#include "host/services/bench/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <polykern/error.hpp>
#include <thread>
#include <utility>

#include "host/services/bench/baselines.hpp"
#include "host/services/bench/peers.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::services {
namespace {

// Thrown through the sampler, so that one entrant's failure does not end the others' turns.
struct Dropped {};

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

class Runner {
 public:
  // The shortest batch of calls is a few hundred times as long as its one wait.
  Runner(const Case& one, Entrant entrant, Result& result, const SamplingPlan& plan)
      : case_(one),
        entrant_(std::move(entrant)),
        result_(result),
        batch_seconds_(std::clamp(plan.budget_seconds / 20, 2e-3, 10e-3)),
        warms_threads_(runs_on_threads(lead()) && batch_seconds_ <= plan.budget_seconds / 20) {}

  // The cold run: it builds, and its answer decides whether anything is timed.
  void verify() {
    const os::DefaultFloatMode mode;
    attempt([&] {
      spoil_outputs(case_, entrant_.team);
      result_.report = run();
      const Verdict verdict =
          is_baseline(entrant_.peer) ? verify_baseline(*entrant_.peer, *case_.peer_task) : case_.verify();
      result_.verification = verdict.method;
      const std::string& who = entrant_.peer != nullptr ? entrant_.peer->name : result_.report.variant;
      if (!verdict.right) result_.message = describe_mismatch(result_.workload, who, entrant_.team, verdict);
      result_.status = verdict.right ? Status::ok : Status::mismatch;
    });
    if (result_.status != Status::mismatch || entrant_.peer == nullptr || !entrant_.peer->stricter) return;
    entrant_.peer = entrant_.peer->stricter.get();
    result_.message.clear();
    verify();
  }

  // With the data where the last run left it: the kernel time, and the total.
  Timing resident() {
    // Back-to-back calls keep the threads busy until the scheduler has spread them.
    if (warms_threads_ && std::exchange(is_asleep_, false) && quickest_seconds_ < batch_seconds_)
      long_enough_batch();
    Timing timing{};
    const bool ran = attempt([&] {
      timing.other = core::seconds_of([&] { timing.judged = run().kernel_seconds; });
      if (entrant_.peer == nullptr && case_.details)
        result_.details = case_.details();  // which may run kernels too
    });
    if (!ran) throw Dropped();
    return {timing.judged, std::max(timing.other, timing.judged)};
  }

  // A few kernel times, without taking turns.
  void glance() {
    const double end = core::now() + batch_seconds_;
    std::vector<double>& seconds = result_.kernel.seconds;
    while (result_.ok() && (seconds.empty() || (seconds.size() < 5 && core::now() < end)))
      attempt([&] { seconds.push_back(run().kernel_seconds); });
  }

  // The time of each call in a batch with one final wait.
  Timing calls() {
    if (std::exchange(is_asleep_, false)) wake_up();
    const double each = long_enough_batch();
    return {each, each};
  }

  // From host memory to host memory: the total time, and the kernel's.
  Timing round_trip() {
    for (const AnyArray& input : case_.inputs) input.write_bytes();  // makes every device's copy stale
    double kernel = 0;
    const double start = core::now();
    const bool ran = attempt([&] {
      kernel = run(false).kernel_seconds;
      for (const AnyArray& output : case_.outputs) output.read_bytes();
    });
    if (!ran) throw Dropped();
    return {std::max(core::now() - start, kernel), kernel};
  }

  void settle() {
    is_asleep_ = true;
    if (entrant_.peer != nullptr)
      std::this_thread::sleep_for(std::chrono::duration<double>(entrant_.peer->spin_seconds));
  }

  void take_pace() {
    if (lead().type != DeviceType::cpu) return;
    paces_.push_back(pace_seconds(std::max(lead().compute_units, 1U)));
    // The best would say that the machine is idle if it was for a moment.
    result_.pace_seconds = quantile(paces_, 0.25);
  }

  const DeviceInfo& lead() const { return entrant_.team.members().front().info(); }

  bool is_on_host() const {
    return entrant_.team.members().size() == 1 &&
           !entrant_.team.members()[0].info().capabilities().has_buffers;
  }

 private:
  void check_stop() const {
    if (entrant_.options.stop.stop_requested()) throw Cancelled("the benchmark was stopped");
  }

  // After a pause, a pool's threads can share one core for many milliseconds. Batches are thrown away until
  // they are about as quick as the quickest run so far.
  void wake_up() {
    constexpr double kMostSeconds = 0.1;
    constexpr double kCallOverhead = 50e-6;
    if (quickest_seconds_ > 4 * batch_seconds_) return;
    const double end = core::now() + kMostSeconds;
    double quickest = long_enough_batch();
    while (quickest > 2 * quickest_seconds_ + kCallOverhead && core::now() < end)
      quickest = std::min(quickest, long_enough_batch());
    quickest_seconds_ = quickest;
  }

  // The seconds of each call. A batch that proves too short only sizes the next.
  double long_enough_batch() {
    constexpr double kMostCalls = 1e5;
    for (;;) {
      double seconds = 0;
      if (!attempt([&] { seconds = run_batch(static_cast<std::size_t>(batch_calls_)); })) throw Dropped();
      const double each = seconds / batch_calls_;
      if (seconds >= batch_seconds_ / 2 || batch_calls_ == kMostCalls) {
        if (each < 4 * batch_seconds_) batch_calls_ = std::max(batch_calls_, 2.0);
        return each;
      }
      batch_calls_ = std::min(std::ceil(batch_seconds_ / each), kMostCalls);
    }
  }

  double run_batch(std::size_t count) const {
    check_stop();
    const std::vector<Device>& members = entrant_.team.members();
    if (entrant_.peer != nullptr) return call_peer(*entrant_.peer, *case_.peer_task, members.front(), count);
    return core::seconds_of([&] {
      for (std::size_t call = 0; call < count; ++call) case_.run(entrant_.team, entrant_.options);
      for (const Device& device : members) device.finish();
    });
  }

  Report run(bool for_kernel_time = true) {
    Report report;
    check_stop();
    if (entrant_.peer != nullptr) {
      const bool is_brief = for_kernel_time && last_seconds_ < 200e-6;
      report.kernel_seconds = last_seconds_ =
          run_peer(*entrant_.peer, *case_.peer_task, entrant_.team.members().front(), is_brief);
      if (!entrant_.peer->build.empty()) report.notes.push_back(entrant_.peer->build);
    } else {
      CallOptions options = entrant_.options;
      options.report = &report;
      case_.run(entrant_.team, options);
    }
    quickest_seconds_ = std::min(quickest_seconds_, report.kernel_seconds);
    return report;
  }

  template <class Action>
  bool attempt(Action action) {
    try {
      action();
      return true;
    } catch (const std::runtime_error& error) {
      result_.status = status_after(error);
      result_.message = error.what();
      return false;
    }
  }

  const Case& case_;
  Entrant entrant_;
  Result& result_;
  double batch_seconds_;
  bool warms_threads_;
  double batch_calls_ = 1;
  double last_seconds_ = 1;
  double quickest_seconds_ = std::numeric_limits<double>::infinity();
  bool is_asleep_ = true;
  std::vector<double> paces_;
};

struct Series {
  Samples judged;
  Samples others;
};

// Samples one kind of run for every entrant that has not failed, starting again if one drops out.
std::vector<Series> sample(std::vector<Runner>& runners, const std::vector<Result>& results,
                           Timing (Runner::*kind)(), const SamplingPlan& plan) {
  for (;;) {
    std::vector<Series> series(runners.size());
    std::vector<Contender> contenders;
    for (std::size_t index = 0; index < runners.size(); ++index) {
      Runner& runner = runners[index];
      if (results[index].status != Status::ok || (kind == &Runner::round_trip && runner.is_on_host()))
        continue;
      contenders.push_back({[&runner, kind] { return (runner.*kind)(); }, &series[index].judged,
                            &series[index].others,
                            [&runner] {
                              runner.settle();
                              runner.take_pace();
                            }});
      if (kind == &Runner::resident && runs_on_threads(runner.lead()))
        contenders.back().least_turns = kTurnsOnThreads;
    }
    try {
      sample_in_turns(contenders, plan);
      return series;
    } catch (const Dropped&) {
      // Its result says why.
    }
  }
}

}  // namespace

void rethrow_unless_failure(const std::exception& error) {
  if (is<InputError>(error) || is<Cancelled>(error)) throw;
}

Status status_after(const std::exception& error) {
  rethrow_unless_failure(error);
  if (is<UnsupportedError>(error) || is<OutOfMemoryError>(error)) return Status::unsupported;
  return is<CheckError>(error) ? Status::mismatch : Status::failed;
}

void spoil_outputs(const Case& one, const Team& team) {
  for (const AnyArray& output : one.outputs) {
    {
      const HostView<std::byte> bytes = overwrite_bytes(output);
      cpu::parallel_for(ceil_div(bytes.size(), core::kMiB), {}, [&](std::size_t part) {
        const std::size_t first = part * core::kMiB;
        std::fill_n(bytes.data() + first, std::min(core::kMiB, bytes.size() - first), std::byte{0xff});
      });
    }
    for (const Device& device : team.members()) {
      if (fits(device, {.operands = {out(output)}})) output.prefetch(device);
    }
  }
}

std::string describe_mismatch(std::string_view workload, std::string_view variant, const Team& team,
                              const Verdict& verdict) {
  return fmt::format("{} ({}) gives a wrong answer on {}{}{}", workload, variant, team.id(),
                     verdict.detail.empty() ? "" : ": ", verdict.detail);
}

Result blank_result(const std::string& workload, const Case& one, const Entrant& entrant) {
  std::vector<std::string> names;
  for (const Device& device : entrant.team.members()) names.push_back(device.info().name);
  return {.workload = workload,
          .parameters = one.parameters,
          .device = entrant.team.id(),
          .device_name = core::joined(names, " + "),
          .implementation = entrant.peer == nullptr ? "polykern" : entrant.peer->name,
          .work = is_baseline(entrant.peer) ? work_of_baseline(*entrant.peer, *one.peer_task) : one.work};
}

std::vector<Result> measure(const std::string& workload, const Case& one,
                            const std::vector<Entrant>& entrants, const SamplingPlan& plan) {
  std::vector<Result> results;
  for (const Entrant& entrant : entrants) results.push_back(blank_result(workload, one, entrant));
  std::vector<Runner> runners;
  for (std::size_t index = 0; index < entrants.size(); ++index) {
    runners.emplace_back(one, entrants[index], results[index], plan).verify();
    runners.back().settle();
  }
  const std::vector<Series> resident = sample(runners, results, &Runner::resident, plan);
  const std::vector<Series> calls =
      plan.times_calls ? sample(runners, results, &Runner::calls,
                                {plan.budget_seconds / 2, plan.target_noise, plan.least_samples})
                       : std::vector<Series>(runners.size());
  const std::vector<Series> trips =
      plan.times_transfers ? sample(runners, results, &Runner::round_trip,
                                    {plan.budget_seconds / 3, plan.target_noise * 2, plan.least_samples})
                           : std::vector<Series>(runners.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    Result& result = results[index];
    result.kernel = resident[index].judged;
    result.call = calls[index].judged;
    // The host transfers nothing, so one run gives both times.
    result.total = runners[index].is_on_host() ? resident[index].others : trips[index].judged;
    // The machine's speed changed between the two kinds of run, so only one kind is used.
    if (!result.total.seconds.empty() && result.kernel.median() >= result.total.median() &&
        !runners[index].is_on_host())
      result.kernel = trips[index].others;
  }

  const auto serial = std::ranges::find_if(
      results, [](const Result& result) { return result.device == "serial" && result.ok(); });
  for (Result& result : results) {
    if (serial != results.end() && result.ok() && result.kernel.median() > 0 &&
        result.implementation != "copy")
      result.speedup = serial->kernel.median() / result.kernel.median();
  }
  return results;
}

std::vector<Result> measure_calls(const std::string& workload, const std::vector<Trial>& trials,
                                  const SamplingPlan& plan) {
  std::vector<Result> results;
  for (const auto& [one, entrant] : trials) results.push_back(blank_result(workload, one, entrant));
  std::vector<Runner> runners;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    Runner& runner = runners.emplace_back(trials[index].one, trials[index].entrant, results[index], plan);
    runner.verify();
    runner.glance();
    runner.settle();
  }
  const std::vector<Series> calls = sample(runners, results, &Runner::calls, plan);
  for (std::size_t index = 0; index < results.size(); ++index) results[index].call = calls[index].judged;
  return results;
}

}  // namespace polykern::services
