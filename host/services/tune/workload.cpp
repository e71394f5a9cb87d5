// Tunes a workload's variants: a built-in one in a worker process, and any other in this one.
#include <fmt/core.h>

#include <atomic>
#include <polykern/process.hpp>
#include <polykern/text.hpp>
#include <thread>

#include "host/results/json.hpp"
#include "host/services/bench/cases.hpp"
#include "host/services/bench/measure.hpp"
#include "host/services/tasks.hpp"
#include "host/services/tune/search.hpp"
#include "host/services/tune/store.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"

namespace polykern {

POLYKERN_JSON(Configuration, variant, parameters)
POLYKERN_JSON(Attempt, configuration, result)
POLYKERN_JSON(Tuning, workload, problem, device, attempts, winner, default_seconds, traits, message)
POLYKERN_JSON(TuneOptions, timeout, start, from_scratch)

namespace services {
namespace {

// Time for a slow build, and for many runs of a candidate much slower than the default.
constexpr double kBuildAllowance = 15;
constexpr double kRunAllowance = 50;
// Beyond the budget, for the candidate that is under way when it ends.
constexpr double kOvertimeSeconds = 60;

// A copy of a built-in workload may have been changed, so its cases must come from the same function.
bool is_builtin(const Workload& workload) {
  return std::ranges::any_of(builtin_workloads(), [&](const Workload& builtin) {
    return builtin.name == workload.name && builtin.make.target_type() == workload.make.target_type() &&
           &builtin.routine.name() == &workload.routine.name();
  });
}

// `adapt` may change the case and the evaluator, to suit the process that they run in.
void search_case(Tuning& tuning, const CasePlan& plan, const Device& device, const TuneOptions& options,
                 double seconds, const std::function<void(Case&, Evaluator&)>& adapt) {
  try {
    Case one = make_case(plan);
    tuning.traits = one.traits;
    tuning.problem = describe_case(tuning.workload, one.parameters);
    const auto measure_all = [&](const std::vector<Configuration>& some, const SamplingPlan& sampling) {
      std::vector<Entrant> entrants;
      for (const auto& [variant, parameters] : some)
        entrants.push_back({device, {variant, parameters, options.monitor.stop}});
      return measure(tuning.workload, one, entrants, sampling);
    };
    Evaluator evaluator{
        candidates_for(plan.workload->routine, device, one.traits, options, is_builtin(*plan.workload)),
        measure_all};
    adapt(one, evaluator);
    search(tuning, evaluator, seconds);
  } catch (const Error& error) {
    rethrow_unless_failure(error);
    tuning.message = error.what();
  }
}

// The candidate under way is kept in the cache folder, so that later searches can skip one that crashed.
void search_here(Tuning& tuning, const CasePlan& plan, const Device& device, const TuneOptions& options,
                 double seconds) {
  const std::filesystem::path& cache = core::state_of(device).context().cache.folder();
  const core::ProgramCache journals(cache.empty() ? cache : cache / "tuning");
  const std::string key = core::digest(
      core::json_text({tuning.workload, plan.settings.all(), device.info().name, device.info().id}));
  std::vector<Configuration> crashed;
  if (const auto journal = journals.find(key)) crashed = core::Json::parse(journal->binary);
  const auto record = [&](const core::Json& suspects) {
    journals.store({key, tuning.workload, core::json_text(suspects)});
  };
  const std::shared_ptr<void> on_exit(
      nullptr, [&](void*) { crashed.empty() ? void(journals.evict(key)) : record(crashed); });

  search_case(tuning, plan, device, options, seconds, [&](Case&, Evaluator& evaluator) {
    evaluator.journal = [&](const Tuning& state) {
      core::Json suspects = crashed;
      if (is_unfinished(state.attempts.back())) suspects.push_back(state.attempts.back().configuration);
      record(suspects);
    };
    evaluator.measure = [&, measure = evaluator.measure](const auto& some, const SamplingPlan& sampling) {
      if (std::ranges::count(crashed, some.back()) == 0) return measure(some, sampling);
      return std::vector<Result>{
          {.status = Status::failed,
           .message = fmt::format("skipped, since it crashed an earlier search: delete {} to try it again",
                                  journals.folder().string())}};
    };
  });
}

// Starts a worker again, from its last checkpoint, for as long as it dies and time is left.
void search_in_workers(Tuning& tuning, const CasePlan& plan, const Device& device, const TuneOptions& options,
                       double seconds) {
  const core::Worker worker(core::state_of(device).context().options);
  const auto catch_up = [&] {
    if (const core::Json state = worker.checkpoint(); !state.is_null()) tuning = state;
  };
  try {
    for (const double end = core::now() + seconds;;) {
      const std::size_t tried = tuning.attempts.size();
      const double left = end - core::now();
      const core::Worker::Reply reply = worker.run({.task = "tune",
                                                    .input = {{"tuning", tuning},
                                                              {"settings", plan.settings.all()},
                                                              {"options", options},
                                                              {"seconds", left}},
                                                    .seconds = left + kOvertimeSeconds,
                                                    .stop = options.monitor.stop});
      if (reply.failure.empty()) return void(tuning = reply.output());
      catch_up();
      if (core::now() >= end) return;
      if (tuning.attempts.size() == tried)
        throw DeviceError(
            fmt::format("tuning on {} {} before it could try anything", tuning.device, reply.failure));
    }
  } catch (const Cancelled&) {
    catch_up();
    if (!tuning.attempts.empty() && is_unfinished(tuning.attempts.back())) tuning.attempts.pop_back();
  }
}

}  // namespace

core::Json tune_task(const core::Task& task) {
  Tuning tuning = task.input.at("tuning");
  const TuneOptions options = task.input.at("options");
  CasePlan plan{&builtin_workload(tuning.workload), {}};
  for (const auto& [name, values] : task.input.at("settings").items()) plan.settings.set(name, values);
  const Device device = core::Task::device_in(Runtime(task.options), tuning.device);

  // Nothing but the end of the process interrupts a hung driver.
  std::atomic<double> deadline = INFINITY;
  const std::jthread watchdog([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      if (core::now() > deadline) exit_now(EXIT_FAILURE);
    }
  });
  bool did_not_build = false;
  search_case(tuning, plan, device, options, task.input.at("seconds"), [&](Case& one, Evaluator& evaluator) {
    one.run = [&, run = one.run](const Team& team, const CallOptions& call) {
      try {
        run(team, call);
      } catch (const BuildError&) {
        did_not_build = true;
        throw;
      }
    };
    evaluator.journal = [&](const Tuning& state) {
      task.save_checkpoint(state);
      if (state.attempts.size() > 1)
        deadline =
            core::now() + options.timeout.value_or(kBuildAllowance + kRunAllowance * state.default_seconds);
      if (is_unfinished(state.attempts.back())) return void(did_not_build = false);
      // Any other failure may have cost the device its context, so a new worker goes on.
      if (state.attempts.back().result.status == Status::failed && !did_not_build) exit_now(EXIT_FAILURE);
    };
  });
  return tuning;
}

}  // namespace services

std::vector<Tuning> tune(const std::vector<Device>& devices, const std::vector<Workload>& workloads,
                         const TuneOptions& options) {
  using namespace services;
  std::vector<PlannedSearch> searches;
  for (const Device& device : devices) {
    require_usable_store(device);
    for (const CasePlan& plan : plan_cases(workloads, options.settings, has_gpu({device}), options.monitor)) {
      const auto run = [&, plan](double seconds) {
        Tuning tuning{.workload = plan.workload->name, .device = device.info().id};
        (is_builtin(*plan.workload) ? search_in_workers : search_here)(tuning, plan, device, options,
                                                                       seconds);
        if (tuning.winner) tuning.tuning_file = store_winner(plan.workload->routine.name(), device, tuning);
        return tuning;
      };
      searches.push_back({fmt::format("{} on {}", plan.workload->name, device.info().id), run});
    }
  }
  return run_searches(searches, options);
}

}  // namespace polykern
