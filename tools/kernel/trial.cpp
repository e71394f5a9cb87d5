#include "tools/kernel/trial.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>
#include <polykern/io.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/worker.hpp"
#include "runtime/os/files.hpp"
#include "tools/flags.hpp"

namespace polykern::cli::kernel {
namespace {

constexpr double kDefaultTimeout = 600;

std::string request_for(const Order& order) {
  return io::to_json(
      io::Record{{"flags", flags_to_record(order.flags)},
                 {"device", order.flags.has("--oclgrind") ? "opencl:0" : order.device.info().id},
                 {"twin", order.twin ? 1 : 0},
                 {"sampling_seconds", order.sampling_seconds}});
}

void put_under_oclgrind(core::Worker::Order& order, const std::filesystem::path& log) {
  const std::filesystem::path program = os::find_program("oclgrind");
  if (program.empty()) throw UnsupportedError("Oclgrind is not installed: sudo apt install oclgrind");
  order.wrapper = {program, "--data-races", "--max-errors", "3", "--log", log};
  order.variables = {{"POLYKERN_OPENCL_LIBRARY", ""}, {"POLYKERN_PROBE_SECONDS", "0"}};
}

[[noreturn]] void rethrow(const std::string& kind, const std::string& message) {
  if (kind == "input") throw InputError(message);
  if (kind == "check") throw CheckError(message);
  if (kind == "unsupported") throw UnsupportedError(message);
  throw DeviceError(message);
}

bench::Samples samples_in(const io::Value& list) {
  bench::Samples samples;
  for (const io::Value& seconds : list.list()) samples.seconds.push_back(seconds.number());
  return samples;
}

void read_reply(const io::Value& reply, const std::filesystem::path& folder, Outcome& outcome) {
  bench::Result& result = outcome.result;
  for (const io::Value& note : reply["notes"].list()) result.report.notes.push_back(note.text());
  if (const io::Value* error = reply.find("error")) rethrow(reply["kind"].text(), error->text());
  outcome.usage = reply["usage"].text();
  if (!outcome.usage.empty()) return;
  result.workload = reply["kernel"].text();
  result.device = reply["device"].text();
  result.device_name = reply["device_name"].text();
  result.kernel = samples_in(reply["kernel_samples"]);
  result.total = samples_in(reply["total_samples"]);
  for (const io::Value& share : reply["sharing"]["shares"].list())
    result.report.shares.push_back({share["device"].text(), share["fraction"].number(), {}});
  result.report.pieces = static_cast<std::size_t>(reply["sharing"]["pieces"].number());
  result.details = reply["details"].record();
  result.work = {.arithmetic = DType::opaque, .amount = reply["items"].number(), .unit = "items"};
  result.report.build_seconds = reply["build_seconds"].number();
  for (const io::Value& output : reply["outputs"].list()) {
    outcome.outputs.push_back(
        {output["name"].text(), static_cast<std::size_t>(output["position"].number()), output["file"].text(),
         load(folder / fmt::format("{}.npy", outcome.outputs.size())), output["descr"].text()});
  }
}

void run_worker(Invocation& invocation, const Order& order, Outcome& outcome) {
  if (!order.device.info().runs_kernels() && !order.flags.has("--oclgrind"))
    core::state_of(order.device).driver();  // refuses, and points to PoCL
  const core::Worker worker(invocation.runtime_options().worker);
  core::Worker::Order task{.task = "kernel",
                           .request = request_for(order),
                           .seconds = order.flags.real("--timeout", kDefaultTimeout),
                           .shows_errors = true,
                           .stop = invocation.stop};
  if (task.seconds <= 0) throw InputError("--timeout must be above 0");
  const std::filesystem::path log = worker.folder() / "oclgrind.log";
  if (order.flags.has("--oclgrind")) put_under_oclgrind(task, log);
  const core::Worker::Answer answer = worker.run(task);
  outcome.printed = answer.printed;
  if (std::filesystem::exists(log) && std::filesystem::file_size(log) != 0)
    throw CheckError(fmt::format("Oclgrind found faults:\n{}", core::trimmed(os::read_file(log))));
  if (!answer.failure.empty()) {
    const std::filesystem::path advice = worker.folder() / kCrashAdviceFile;
    throw DeviceError(fmt::format(
        "the kernel or its driver {} on {}; {}", answer.failure, core::state_of(order.device).label(),
        answer.failure.starts_with("hung") ? "look for an endless loop, or raise --timeout"
        : std::filesystem::exists(advice)  ? os::read_file(advice)
                                           : "`polykern doctor` may tell why"));
  }
  if (std::filesystem::exists(worker.folder() / "trace.json"))
    invocation.add_trace(os::read_file(worker.folder() / "trace.json"));
  read_reply(io::from_json(answer.reply, "the worker's reply"), worker.folder(), outcome);
}

}  // namespace

std::vector<Option> options(std::vector<Option> own) {
  using Kind = Option::Kind;
  own.insert(
      own.begin(),
      {{"file", "FILE", "OpenCL C, or CUDA if it ends in .cu", Kind::required},
       {"--kernel", "NAME", "Which kernel, if the file has several"},
       {"--global", "X[,Y[,Z]]", "Work-items along each axis; never padded"},
       {"--local", "X[,Y[,Z]]", "Work-items in a group (default: the driver's choice)"},
       {"--arg", "ARG",
        "One for each parameter: in:FILE, out:FILE:TYPE:SHAPE, inout:FILE:OUTFILE, "
        "random:TYPE:SHAPE[:LO..HI], "
        "scratch:TYPE:SHAPE, local:BYTES, sampler:MODES, null, or numbers",
        Kind::repeated},
       {"-D", "NAME=VALUE", "Define a macro, which sizes and integer arguments may use too", Kind::repeated},
       {"-I", "FOLDER", "Look here for included files", Kind::repeated},
       {"--expect", "PARAM=FILE", "The right answer for an output", Kind::repeated},
       {"--rtol", "X", "Relative tolerance for floats (default 1e-5; for f64, 1e-12)"},
       {"--atol", "X", "Absolute tolerance (default: that much of the largest value)"},
       {"--compare-by", "PARAM=sum", "Compare only the sum of an output whose order may vary",
        Kind::repeated},
       {"--steps", "N", "Launch this many times, with the data staying on the device"},
       {"--swap", "PARAM,PARAM", "Exchange two arrays between steps", Kind::repeated},
       {"--seed", "N", "For random arguments (default 1)"},
       {"--check", "",
        "Find writes past either end of a buffer or to an input, and outputs that are never written",
        Kind::toggle},
       {"--cl-options", "TEXT", "Options for the OpenCL compiler"},
       {"--cuda-options", "TEXT", "Options for NVRTC"},
       {"--cuda-shared", "BYTES", "Dynamic shared memory for a .cu kernel"},
       {"--timeout", "SECONDS", "Give up on a device after this long (default 600)"}});
  return own;
}

Outcome try_in_worker(Invocation& invocation, const Order& order) {
  const DeviceInfo& info = order.device.info();
  const std::string file = order.flags.text(order.twin ? "--cuda" : "file");
  const bool is_native = order.twin || core::lower_case(file).ends_with(".cu");
  Outcome outcome{.result = {.workload = order.flags.text("--kernel", file),
                             .parameters = {{"global", order.flags.text("--global")},
                                            {"local", order.flags.text("--local")},
                                            {"defines", order.flags.texts("-D")},
                                            {"steps", order.flags.count("--steps", 1, 1)}},
                             .device = info.id,
                             .device_name = info.name,
                             .report = {.variant = std::filesystem::path(file).filename(),
                                        .source = info.backend != Backend::cuda ? "opencl"
                                                  : is_native                   ? "cuda"
                                                                                : "mapped"}}};
  const auto fail = [&](bench::Status status, const Error& error) {
    outcome.result.status = status;
    outcome.result.message = error.what();
    outcome.failure = std::current_exception();
  };
  try {
    run_worker(invocation, order, outcome);
  } catch (const UnsupportedError& error) {
    fail(bench::Status::unsupported, error);
  } catch (const CheckError& error) {
    fail(bench::Status::mismatch, error);
  } catch (const DeviceError& error) {
    fail(bench::Status::failed, error);
  }
  return outcome;
}

ExitStatus show_usage(Invocation& invocation, const Outcome& outcome) {
  invocation.console.print(outcome.usage);
  invocation.console.add({{"usage", outcome.usage}});
  if (invocation.has("--global")) throw InputError("each parameter needs an --arg");
  return kDone;
}

}  // namespace polykern::cli::kernel
