#include "host/services/kernel/isolated.hpp"

#include <fmt/core.h>

#include "host/io/byte_source.hpp"
#include "host/io/formats.hpp"
#include "host/services/bench/cases.hpp"
#include "host/services/bench/measure.hpp"
#include "host/services/kernel/json.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/worker.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {
namespace {

constexpr double kDefaultTimeout = 600;

void put_under_oclgrind(core::Worker::Request& request, const std::filesystem::path& log) {
  const std::filesystem::path program = os::find_program("oclgrind");
  if (program.empty()) throw UnsupportedError("Oclgrind is not installed: sudo apt install oclgrind");
  request.wrapper = {program, "--data-races", "--max-errors", "3", "--log", log};
  request.variables = {{"POLYKERN_OPENCL_LIBRARY", ""}};
  request.input["team"] = "opencl:0";
}

void run_worker(const Team& team, const KernelJob& job, const IsolatedRun& how, const Monitor& monitor,
                Outcome& outcome) {
  core::DeviceState& device = core::state_of(team.members().front());
  if (!device.info().capabilities().builds_programs && !job.oclgrind)
    device.driver();  // throws, and points to PoCL
  const core::Worker worker(device.context().options);
  core::Worker::Request request{
      .task = "kernel",
      .input = {{"job", job}, {"team", team.id()}, {"how", how}, {"result", outcome.result}},
      .seconds = job.timeout.value_or(kDefaultTimeout),
      .shows_errors = true,
      .stop = monitor.stop};
  const std::filesystem::path log = worker.folder() / "oclgrind.log";
  if (job.oclgrind) put_under_oclgrind(request, log);
  const core::Worker::Reply reply = worker.run(request);
  if (monitor.on_printed && !reply.printed.empty()) monitor.on_printed(reply.printed);

  std::string advice = "`polykern doctor` may tell why";
  core::read_if_present(worker.checkpoint(), "crash_advice", advice);
  core::read_if_present(worker.checkpoint(), "notes", outcome.result.report.notes);
  if (std::filesystem::exists(log) && std::filesystem::file_size(log) != 0)
    throw CheckError(fmt::format("Oclgrind found faults:\n{}", core::trimmed(os::read_file(log))));
  if (reply.failure.starts_with("hung")) advice = "look for an endless loop, or raise `timeout`";
  if (!reply.failure.empty())
    throw DeviceError(
        fmt::format("the kernel or its driver {} on {}; {}", reply.failure, device.label(), advice));
  if (std::filesystem::exists(worker.folder() / "trace.json"))
    device.context().trace.add_timeline(os::read_file(worker.folder() / "trace.json"));

  const core::Json& output = reply.output();
  if (output.contains("usage")) throw MissingArguments(output.at("usage"));
  outcome.result = output.at("result");
  outcome.result.report = output.at("report");
  outcome.outputs = output.at("outputs");
  for (Output& one : outcome.outputs) one.array = load(worker.folder() / fmt::format("{}.npy", one.position));
}

}  // namespace

PipedInputs::PipedInputs(KernelJob original) : job(std::move(original)) {
  std::map<std::string, std::string> saved;
  for (std::vector<std::string>* texts : {&job.arguments, &job.cuda_arguments}) {
    for (std::string& text : *texts) {
      if (!text.starts_with("in:") && !text.starts_with("inout:")) continue;
      const std::size_t start = text.find(':') + 1;
      const std::string pipe =
          text.substr(start, text.starts_with("in:") ? std::string::npos : text.rfind(':') - start);
      if (!io::is_pipe(pipe) || !io::is_typed_array_file(pipe)) continue;
      if (!folder_) folder_.emplace();
      const auto [file, is_new] =
          saved.emplace(pipe, folder_->path() / fmt::format("piped-{}.npy", saved.size() + 1));
      if (is_new) os::write_file(file->second, os::read_file(pipe));
      text.replace(start, pipe.size(), file->second);
    }
  }
}

Outcome run_isolated(const Team& team, const KernelJob& job, const IsolatedRun& how, const Monitor& monitor) {
  require_positive(job.timeout.value_or(kDefaultTimeout), "timeout");
  require_positive(static_cast<double>(job.steps), "steps");
  const DeviceInfo& info = team.members().front().info();
  const std::filesystem::path file = how.twin ? job.cuda : job.file;
  const bool is_cuda = how.twin || io::extension_of(file) == ".cu" || job.build.language == Language::cuda;
  std::vector<std::string> defines;
  for (const auto& [name, value] : job.build.defines) defines.push_back(name + '=' + value);
  Outcome outcome{{.workload = job.kernel.empty() ? file.string() : job.kernel,
                   .parameters = {{"global", job.global},
                                  {"local", job.local},
                                  {"defines", defines},
                                  {"steps", job.steps}},
                   .device = info.id,
                   .device_name = info.name,
                   .report = {.variant = file.filename(),
                              .source = !info.capabilities().builds_cuda ? "opencl"
                                        : is_cuda                        ? "cuda"
                                                                         : "mapped"}}};
  try {
    run_worker(team, job, how, monitor, outcome);
  } catch (const Error& error) {
    outcome.result.status = status_after(error);
    outcome.result.message = error.what();
    outcome.failure = std::current_exception();
  }
  return outcome;
}

}  // namespace polykern::services
