#include "host/services/kernel/isolated.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <sstream>

#include "host/routine/state.hpp"
#include "host/services/bench/cases.hpp"
#include "host/services/bench/measure.hpp"
#include "host/services/kernel/json.hpp"
#include "host/services/kernel/values.hpp"
#include "host/services/tasks.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/worker.hpp"
#include "runtime/cpu/sanitizers.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {
namespace {

constexpr double kDefaultTimeout = 600;

void put_under_oclgrind(core::Worker::Request& request, const std::filesystem::path& log) {
  const std::filesystem::path program = os::find_program("oclgrind");
  if (program.empty())
    throw UnsupportedError(fmt::format("Oclgrind is not installed: {}", os::advice::kInstallOclgrind));
  request.wrapper = {program.string(), "--data-races", "--max-errors", "3", "--log", log.string()};
  request.variables = {{"POLYKERN_OPENCL_LIBRARY", ""}};
  request.input["team"] = "opencl:0";
}

// Oclgrind numbers lines by #line, but quotes them by their place in the expanded source: the wrong ones.
std::string without_quoted_lines(const std::string& log) {
  std::istringstream lines(log);
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("\tAt line ")) {
      line.pop_back();  // the colon
      lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    if (!core::trimmed(line).empty()) kept += '\n' + line;
  }
  return kept;
}

Instrumentation instrumentation_for(const IsolatedJob& isolated) {
  const auto& [team, job, how] = isolated;
  const Capabilities& device = team.members().front().info().capabilities();
  const bool runs_once_alone = how.sampling_seconds == 0 && team.members().size() == 1 && !job.oclgrind;
  if (job.debug && !(runs_once_alone && device.runs_host_code))
    throw InputError("`debug` is for `run` on serial or openmp alone, where a debugger can see the kernel");
  if (job.debug) return Instrumentation::debugger;
  return job.check && runs_once_alone && device.is_reference && os::kHasSanitizers
             ? Instrumentation::sanitizers
             : job.build.instrumentation;
}

Result unmeasured_result(const IsolatedJob& isolated) {
  const auto& [team, job, how] = isolated;
  const DeviceInfo& info = team.members().front().info();
  const std::filesystem::path file = how.twin ? job.cuda : job.files().back();
  const bool is_cuda =
      how.twin || language_of(job.files()) == Language::cuda || job.build.language == Language::cuda;
  Result result{
      .workload = job.kernel.empty() ? file.string() : job.kernel,
      .parameters = {{"global", job.global},
                     {"local", job.local},
                     {"defines", assignments_of(job.build.defines)},
                     {"steps", job.steps}},
      .device = info.id,
      .device_name = info.name,
      .report = {.variant = file.filename().string(), .source = routines::kernel_source(info, is_cuda)}};
  // Only where they are given, so that `diff` pairs the rest with earlier files.
  if (!job.offset.empty()) result.parameters.emplace_back("offset", job.offset);
  if (!job.let.empty()) result.parameters.emplace_back("let", assignments_of(job.let));
  return result;
}

// One job and its worker.
class IsolatedKernel {
 public:
  IsolatedKernel(const IsolatedJob& isolated, const Monitor& monitor)
      : isolated_(isolated),
        monitor_(monitor),
        device_(core::state_of(isolated.team.members().front())),
        outcome_{unmeasured_result(isolated)} {
    require_positive(isolated.job.timeout.value_or(kDefaultTimeout), "timeout");
    require_positive(static_cast<double>(isolated.job.steps), "steps");
  }

  bool is_done() const { return is_done_; }
  // Whether it failed in a way that another worker's hold on the device could explain.
  bool may_lack_room() const { return may_lack_room_; }

  void take_turn() {
    try {
      const bool stays_here = isolated_.job.debug && os::is_being_debugged();
      if (!session_ && !stays_here) session_.emplace(worker(), request());
      const std::optional<core::Worker::Reply> reply = stays_here ? perform_here() : session_->resume();
      is_done_ = reply.has_value();
      if (reply) conclude(*reply);
    } catch (const Error& error) {
      is_done_ = true;
      outcome_.result.status = status_after(error);
      outcome_.result.message = error.what();
      outcome_.failure = std::current_exception();
    }
  }

  Outcome outcome() const {
    Outcome whole = outcome_;
    for (Output& one : whole.outputs)
      one.array = load(worker_->folder() / fmt::format("{}.npy", one.position));
    return whole;
  }

 private:
  std::filesystem::path oclgrind_log() { return worker().folder() / "oclgrind.log"; }

  const core::Worker& worker() {
    if (!worker_) worker_.emplace(device_.context().options);
    return *worker_;
  }

  core::Worker::Request request() {
    KernelJob job = isolated_.job;
    job.build.instrumentation = instrumentation_for(isolated_);
    core::Worker::Request made{.task = "kernel",
                               .input = {{"job", job},
                                         {"team", isolated_.team.id()},
                                         {"how", isolated_.how},
                                         {"result", outcome_.result}},
                               .seconds = job.timeout.value_or(kDefaultTimeout),
                               .shows_errors = job.build.instrumentation != Instrumentation::sanitizers,
                               .stop = monitor_.stop};
    if (job.build.instrumentation == Instrumentation::sanitizers)
      made.variables = cpu::sanitizer_variables(cpu::Toolchain());
    if (job.oclgrind) put_under_oclgrind(made, oclgrind_log());
    return made;
  }

  // A debugger would not follow the kernel into a worker.
  core::Worker::Reply perform_here() {
    const core::Task task{"kernel", request().input, device_.context().options, worker().folder()};
    return {.message = {{"output", kernel_task(task)}}};
  }

  void conclude(const core::Worker::Reply& reply) {
    if (monitor_.on_printed && !reply.printed.empty()) monitor_.on_printed(reply.printed);
    std::string advice = "`polykern doctor` may tell why";
    core::read_if_present(worker_->checkpoint(), "crash_advice", advice);
    core::read_if_present(worker_->checkpoint(), "notes", outcome_.result.report.notes);
    if (std::filesystem::exists(oclgrind_log()) && std::filesystem::file_size(oclgrind_log()) != 0)
      throw CheckError("Oclgrind found faults:" + without_quoted_lines(os::read_file(oclgrind_log())));
    if (!reply.errors.empty()) core::log(LogLevel::info, "the sanitizers wrote:\n{}", reply.errors);
    if (const std::string fault = cpu::fault_in(reply.errors); !fault.empty()) throw CheckError(fault);
    if (reply.failure.starts_with("hung")) {
      advice = "look for an endless loop, or raise `timeout`";
      core::read_if_present(worker_->checkpoint(), "hang_advice", advice);
    }
    if (!reply.failure.empty())
      throw DeviceError(
          fmt::format("the kernel or its driver {} on {}; {}", reply.failure, device_.label(), advice));
    if (std::filesystem::exists(worker_->folder() / "trace.json"))
      device_.context().trace.add_timeline(os::read_file(worker_->folder() / "trace.json"));

    const core::Json& output = output_of(reply);
    if (output.contains("usage")) throw MissingArguments(output.at("usage"));
    if (output.contains("missing_feature"))
      throw MissingFeature(output.at("missing_feature").get<std::string>());
    outcome_.result = output.at("result");
    outcome_.result.report = output.at("report");
    outcome_.outputs = output.at("outputs");
    outcome_.source_digest = output.at("source");
  }

  const core::Json& output_of(const core::Worker::Reply& reply) try {
    return reply.output();
  } catch (const InputError&) {  // it ends the call, and a note may explain it
    for (const std::string& note : outcome_.result.report.notes) monitor_.notice(note);
    throw;
  } catch (const OutOfMemoryError&) {
    may_lack_room_ = true;
    throw;
  } catch (const DeviceError&) {  // as from a GPU that serves one process at a time
    may_lack_room_ = true;
    throw;
  }

  const IsolatedJob& isolated_;
  const Monitor& monitor_;
  core::DeviceState& device_;
  Outcome outcome_;
  std::optional<core::Worker> worker_;
  std::optional<core::Worker::Session> session_;
  bool is_done_ = false;
  bool may_lack_room_ = false;
};

}  // namespace

Outcome run_isolated(const Team& team, const KernelJob& job, const IsolatedRun& how, const Monitor& monitor) {
  const IsolatedJob isolated{team, job, how};
  IsolatedKernel kernel(isolated, monitor);
  while (!kernel.is_done()) kernel.take_turn();
  return kernel.outcome();
}

void run_in_turns(const std::vector<IsolatedJob>& jobs, const Monitor& monitor,
                  const std::function<void(const IsolatedJob&, Outcome)>& on_outcome) {
  std::deque<IsolatedKernel> kernels;
  for (const IsolatedJob& job : jobs) kernels.emplace_back(job, monitor);
  // The first round builds and checks, and sampling ends after about five more.
  constexpr double kUsualRounds = 7;
  for (double round = 0; !std::ranges::all_of(kernels, &IsolatedKernel::is_done); ++round) {
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      if (kernels[index].is_done()) continue;
      const double part = static_cast<double>(index) / static_cast<double>(jobs.size());
      monitor.progress(jobs[index].label(), std::min(1.0, (round + part) / kUsualRounds));
      kernels[index].take_turn();
    }
  }
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const auto& [team, job, how] = jobs[index];
    const bool tries_alone = jobs.size() > 1 && kernels[index].may_lack_room();
    Outcome outcome = tries_alone ? run_isolated(team, job, how, monitor) : kernels[index].outcome();
    if (tries_alone && !outcome.failure)
      outcome.result.report.notes.emplace_back(
          "it failed while the others held their devices, so it was timed alone");
    on_outcome(jobs[index], std::move(outcome));
  }
}

}  // namespace polykern::services
