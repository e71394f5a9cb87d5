#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/bench/table.hpp"
#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tools/kernel/judge.hpp"
#include "tools/kernel/piped_inputs.hpp"

namespace polykern::cli {
namespace {

Team team_for(Invocation& invocation) {
  if (invocation.has("--oclgrind"))
    return invocation.runtime().device("serial");  // the simulator needs no driver
  const std::string selector = invocation.selector("auto");
  const Runtime& runtime = invocation.runtime();
  if (core::lower_case(selector) != "auto") return runtime.team(selector);
  if (io::extension_of(invocation.text("file")) == ".cu") return runtime.team("cuda");
  const Device best = runtime.automatic().device;
  // For a workload `openmp` beats an emulated device, but only the device can run a kernel.
  const bool has_opencl = std::ranges::any_of(
      runtime.devices(), [](const Device& device) { return device.info().backend == Backend::opencl; });
  return best.info().runs_kernels() || !has_opencl ? best : runtime.device("opencl");
}

// As a built-in workload would give it.
Report report_of(const bench::Result& result, const Team& team) {
  Report report = result.report;
  report.device = team.id();
  report.kernel_seconds = result.kernel.median();
  report.total_seconds = result.total.median();
  if (team.members().size() == 1) {
    report.device = result.device;  // Oclgrind's device is known only to the worker
    report.pieces = 1;
    report.shares = {{result.device, 1, {}}};
  }
  for (Share& share : report.shares) share.variant = report.variant;
  return report;
}

ExitStatus run_kernel(Invocation& invocation) {
  Console& console = invocation.console;
  const kernel::PipedInputs piped(invocation);
  kernel::Judge judge(invocation);
  const Team team = team_for(invocation);
  const bool is_shared = team.members().size() > 1;
  if (is_shared) invocation.set("team", {team.id()});
  kernel::Outcome outcome = kernel::try_in_worker(invocation, {invocation, team.members().front()});
  const bench::Result& result = outcome.result;
  console.print(outcome.printed);
  if (!outcome.printed.empty()) console.add({{"printed", outcome.printed}});
  for (const std::string& note : result.report.notes) console.note(note);
  if (outcome.failure) std::rethrow_exception(outcome.failure);
  if (!outcome.usage.empty()) return kernel::show_usage(invocation, outcome);

  console.add(bench::to_record(report_of(result, team)));
  console.add({{"kernel", result.workload},
               {"details", result.details},
               {"differences", judge.examine(outcome, result.device)}});
  if (result.status != bench::Status::ok) throw CheckError(result.message);
  std::vector<io::Output> files;
  files.reserve(outcome.outputs.size());
  for (const kernel::Output& output : outcome.outputs)
    files.push_back({output.file, output.array, output.descr});
  io::save_together(files);
  if (invocation.has("--check") && !invocation.has("--oclgrind") && !os::find_program("oclgrind").empty())
    console.note("Oclgrind is installed: --oclgrind finds races and reads out of bounds too");
  console.summary(fmt::format(
      "{}, {} of {}: kernel {}, total {}, build {}{}",
      is_shared ? bench::describe_shares(result.report.shares)
                : fmt::format("{} ({})", result.device, result.device_name),
      result.workload, result.report.variant, bench::describe_seconds(result.kernel.median()),
      bench::describe_seconds(result.total.median()), bench::describe_seconds(result.report.build_seconds),
      result.verification.empty() ? "" : ", verified " + result.verification));
  return kDone;
}

}  // namespace

Command run_command() {
  return {
      "run", "Run your own OpenCL C or CUDA kernel, with no host code",
      "polykern run scale.cl --global 1024 --arg in:x.npy --arg out:y.npy:f32:1024 --arg 0.5",
      kernel::options(
          {{"--divide", "PARAM[,PARAM...]",
            "With -d a+b: the arrays that divide along the last axis of the range", Option::Kind::repeated},
           {"--oclgrind", "", "Run in Oclgrind, which finds races and any access out of bounds",
            Option::Kind::toggle}}),
      run_kernel};
}

}  // namespace polykern::cli
