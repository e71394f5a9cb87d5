#include <fmt/core.h>

#include "host/io/outputs.hpp"
#include "host/io/picture.hpp"
#include "host/services/kernel/isolated.hpp"
#include "host/services/kernel/json.hpp"
#include "host/services/kernel/piped.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/process.hpp"

namespace polykern {

MissingArguments::MissingArguments(std::vector<Usage> found)
    : InputError(fmt::format("each parameter of {} needs one of `arguments`", found.at(0).signature)),
      kernels(std::move(found)) {}

KernelRun run(const Team& team, const KernelJob& job, const Monitor& monitor) {
  const services::PipedInputs piped(job);
  services::Comparison comparison(job, monitor);
  if (job.debug && job.check) monitor.notice("with `debug`, `check` uses guard bytes and not the sanitizers");
  if (job.check && !os::kHasSanitizers && team.members().front().info().capabilities().is_reference)
    monitor.notice("this system has no sanitizers, so `check` uses guard bytes");
  services::Outcome outcome = services::run_isolated(team, piped.job, {}, monitor);
  Result& result = outcome.result;
  Report& report = result.report;
  for (const std::string& note : report.notes) monitor.notice(note);
  if (outcome.failure) std::rethrow_exception(outcome.failure);

  report.device = team.id();
  report.kernel_seconds = result.kernel.median();
  report.total_seconds = result.total.median();
  if (team.members().size() == 1) {
    report.device = result.device;  // Oclgrind's device is known only to the worker
    report.pieces = 1;
    report.shares = {{result.device, 1, {}}};
  }
  for (Share& share : report.shares) share.variant = report.variant;

  if (monitor.on_results) monitor.on_results({result});
  comparison.examine(outcome.outputs, result.device, result);
  KernelRun done{.result = result, .diff_image = comparison.save_diff_image()};
  std::vector<io::Output> files;
  for (const services::Output& output : outcome.outputs) {
    done.outputs.emplace(output.name, output.array);
    files.push_back({output.file, output.array, output.descr});
  }
  if (!result.ok()) return done;
  io::save_together(files, io::argument_extensions());
  for (const io::Output& file : files) {
    const std::size_t clamped = io::is_png(file.path) ? io::count_clamped(file.array) : 0;
    if (clamped != 0)
      monitor.notice(
          fmt::format("{}: {} values are outside 0 to 1, and were clamped", file.path.string(), clamped));
  }
  if (job.debug && !os::is_being_debugged())
    monitor.notice(
        "no debugger is attached: run the command under `gdb --args`, and set a breakpoint by file and line");
  if (job.check && !job.oclgrind && !team.members().front().info().capabilities().is_reference)
    monitor.notice("on serial, `check` finds the line and work-item of a bad access too");
  if (job.check && !job.oclgrind && !os::find_program("oclgrind").empty())
    monitor.notice("Oclgrind is installed: `oclgrind` finds races too");
  return done;
}

std::string to_json(const KernelRun& run) {
  core::Json json = run.result.report;
  json.update({{"kernel", run.result.workload},
               {"details", run.result.details},
               {"differences", run.result.differences}});
  if (!run.diff_image.empty()) json["diff_image"] = run.diff_image;
  return core::json_text(json);
}

}  // namespace polykern
