#include "host/services/trial/trial.hpp"

#include <polykern/workload.hpp>

#include "host/services/bench/measure.hpp"
#include "host/services/tasks.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {

POLYKERN_JSON(TrialOutcome, kind, detail, answers, build_seconds, kernel_seconds)

namespace {

using Kind = TrialOutcome::Kind;

Case case_from(TrialCase named) {
  const Workload& workload = builtin_workload(named.extract("workload").mapped());
  Settings settings;
  for (const auto& [name, value] : named) settings.set(name, {value});
  return workload.make(settings);
}

void add_case(TrialOutcome& outcome, const Case& one, const Device& device,
              const Configuration& configuration, const std::stop_token& stop) {
  Report report;
  spoil_outputs(one, device);
  one.run(device, {configuration.variant, configuration.parameters, stop, {}, &report});
  outcome.build_seconds += report.build_seconds;
  outcome.kernel_seconds += report.kernel_seconds;
  const Verdict verdict = one.verify();
  outcome.answers += verdict.detail;  // a sum is in no array
  for (const AnyArray& output : one.outputs) {
    const HostView<const std::byte> bytes = output.read_bytes();
    outcome.answers += core::digest({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  if (verdict.right || outcome.kind == Kind::wrong) return;
  outcome.kind = Kind::wrong;
  outcome.detail = "it gave a wrong answer: " + verdict.detail;
}

// A device that was made from the application's own queue has no id that another process knows.
Device same_model(const Runtime& runtime, const core::Json& wanted) {
  const std::string id = wanted.at("id"), name = wanted.at("name"), platform = wanted.at("platform");
  std::vector<Device> alike = runtime.devices();
  std::erase_if(alike, [&](const Device& device) {
    return device.info().name != name || device.info().platform != platform;
  });
  if (alike.empty()) throw DeviceError("the worker does not see the device");
  const auto same = std::ranges::find_if(alike, [&](const Device& device) { return device.info().id == id; });
  return same == alike.end() ? alike.front() : *same;
}

}  // namespace

std::string_view name_of(TrialOutcome::Kind kind) {
  constexpr std::array kNames{"right",       "wrong",         "crashed", "hung",       "unbuilt",
                              "unsupported", "out of memory", "failed",  "interrupted"};
  return kNames.at(static_cast<std::size_t>(kind));
}

TrialOutcome try_in_this_process(const Device& device, const VariantTrial& trial,
                                 const std::stop_token& stop) {
  TrialOutcome outcome;
  std::vector<std::string> refusals;
  for (const TrialCase& named : trial.cases) {
    try {
      add_case(outcome, case_from(named), device, trial.configuration, stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const UnsupportedError& error) {
      refusals.emplace_back(error.what());
    } catch (const BuildError& error) {
      return {Kind::unbuilt, error.what()};
    } catch (const OutOfMemoryError& error) {
      return {Kind::out_of_memory, error.what()};
    } catch (const CheckError& error) {
      return {Kind::wrong, error.what()};
    } catch (const Error& error) {
      return {Kind::failed, error.what()};
    }
  }
  // A variant may refuse some shapes, as it would the user's.
  if (refusals.size() == trial.cases.size()) return {Kind::unsupported, refusals.at(0)};
  outcome.answers = core::digest(outcome.answers);
  return outcome;
}

TrialOutcome try_in_worker(const Device& device, const VariantTrial& trial, double seconds,
                           const std::stop_token& stop) {
  const DeviceInfo& info = device.info();
  const core::Json input{{"device", {{"id", info.id}, {"name", info.name}, {"platform", info.platform}}},
                         {"variant", trial.configuration.variant},
                         {"parameters", trial.configuration.parameters},
                         {"cases", trial.cases},
                         {"measures", trial.measures}};
  const core::Worker::Reply reply =
      core::Worker(core::state_of(device).context().options)
          .run({.task = "trial", .input = input, .seconds = seconds, .stop = stop});
  TrialOutcome outcome{reply.failure.starts_with("hung") ? Kind::hung : Kind::crashed, "it " + reply.failure};
  if (os::was_ended_from_outside(reply.failure)) outcome = {Kind::interrupted, "its worker was stopped"};
  try {
    if (reply.failure.empty()) outcome = reply.output();
  } catch (const Error& error) {
    outcome = {Kind::failed, error.what()};
  }
  outcome.log = reply.errors + reply.printed;
  return outcome;
}

core::Json trial_task(const core::Task& task) {
  const VariantTrial trial{{task.input.at("variant"), task.input.at("parameters")},
                           task.input.at("cases"),
                           task.input.at("measures")};
  RuntimeOptions options = task.options;
  options.memory_limit = 0;
  options.trace = false;
  options.guard_zones = true;
  if (trial.measures) options.cache_folder = task.folder / "cache";
  const Device guarded = same_model(Runtime(options), task.input.at("device"));
  if (trial.measures) set_log_level(LogLevel::info);
  TrialOutcome outcome = try_in_this_process(guarded, trial, {});
  if (!trial.measures || outcome.kind != Kind::right) return outcome;

  // Guards would be timed with the kernels, and so would a driver's work at a first launch.
  set_log_level(LogLevel::off);
  options.guard_zones = false;
  const Device bare = same_model(Runtime(options), task.input.at("device"));
  for (int run = 0; run < 2; ++run) {
    const TrialOutcome timed = try_in_this_process(bare, trial, {});
    if (timed.kind != Kind::right) return timed;
    outcome.kernel_seconds = timed.kernel_seconds;
  }
  return outcome;
}

}  // namespace polykern::services
