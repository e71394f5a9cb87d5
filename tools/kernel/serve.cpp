#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/bench/result.hpp"
#include "host/bench/sampling.hpp"
#include "host/io/formats.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/files.hpp"
#include "tools/flags.hpp"
#include "tools/kernel/experiment.hpp"
#include "tools/kernel/kernel_file.hpp"
#include "tools/kernel/trial.hpp"

namespace polykern::cli::kernel {
namespace {

constexpr std::byte kMark{0x5a};

std::vector<bool> elements_all(const AnyArray& array, std::byte value) {
  const HostView<const std::byte> bytes = array.read_bytes();
  const std::size_t width = size_of(array.dtype());
  std::vector<bool> found(array.size());
  for (std::size_t index = 0; index < found.size(); ++index)
    found[index] = std::all_of(&bytes[index * width], &bytes[index * width] + width,
                               [&](std::byte byte) { return byte == value; });
  return found;
}

// An output starts as zeros, so a zero may or may not have been written. Those alone are marked for a second
// run: marking a counter, say, would send the kernel astray.
void find_unwritten(const Experiment& experiment, const Experiment::Run& first,
                    std::vector<std::string>& notes) {
  for (std::size_t index = 0; index < first.outputs.size(); ++index) {
    const Experiment::Output& output = experiment.outputs()[index];
    const std::vector<bool> zeros = elements_all(first.outputs[index], std::byte{0});
    if (experiment.slots()[output.slot].role != Slot::Role::output || std::ranges::count(zeros, true) == 0)
      continue;
    const auto mark = [&](std::size_t slot, const AnyArray& array) {
      if (slot != output.slot) return;
      const HostView<std::byte> bytes = array.write_bytes();
      for (std::size_t byte = 0; byte < bytes.size(); ++byte)
        bytes[byte] = zeros[byte / size_of(array.dtype())] ? kMark : std::byte{0};
    };
    std::vector<bool> unwritten = elements_all(experiment.run(mark).outputs[index], kMark);
    for (std::size_t element = 0; element < zeros.size(); ++element)
      unwritten[element] = unwritten[element] && zeros[element];
    const auto count = static_cast<std::size_t>(std::ranges::count(unwritten, true));
    if (count == unwritten.size())
      throw CheckError(fmt::format("the output {} was never written", output.name));
    if (count != 0) {
      notes.push_back(fmt::format("{} of the {} elements of {} were never written, the first at index {}",
                                  count, unwritten.size(), output.name,
                                  std::ranges::find(unwritten, true) - unwritten.begin()));
    }
  }
}

void find_changed_inputs(const Experiment& experiment, const Experiment::Run& run,
                         std::vector<std::string>& notes) {
  for (const std::size_t slot : experiment.inputs_changed_by(run)) {
    const std::string finding = fmt::format(
        "the kernel wrote to its input {}, and those values are not saved: give it as inout:FILE:OUTFILE",
        experiment.slots()[slot].parameter.name);
    // With nothing to save, an input counts as an output that is made in place.
    if (std::ranges::count(experiment.outputs(), slot, &Experiment::Output::slot) == 0)
      throw CheckError(finding);
    notes.push_back(finding);
  }
}

void check_output_files(const Experiment& experiment) {
  std::vector<std::filesystem::path> files;
  for (const Slot& slot : experiment.slots()) {
    if (slot.role != Slot::Role::output && slot.role != Slot::Role::updated) continue;
    io::check_array_output(slot.file, slot.argument.dtype(), slot.argument.array().shape());
    if (!slot.descr.empty()) io::require_extension("write records to", slot.file, {".npy"});
    files.push_back(std::filesystem::weakly_canonical(std::filesystem::absolute(slot.file)));
    if (std::ranges::count(files, files.back()) > 1)
      throw InputError(fmt::format("two outputs would be saved to {}", slot.file));
  }
}

io::Record details_of(const Experiment& experiment) {
  const KernelInfo& info = experiment.info();
  io::Record details{{"local_memory_bytes", experiment.local_memory_bytes()}};
  if (info.registers != 0) details.push_back({"registers", info.registers});
  return details;
}

std::string advice_if_it_crashes(const Experiment& experiment) {
  // A CPU keeps the private arrays of a whole group on one thread's stack.
  constexpr std::size_t kLargeArray = 2 * core::kKiB;
  const std::string bounds = "`polykern run --check`, or --oclgrind, may find an access out of bounds";
  if (experiment.private_array_bytes() < kLargeArray) return bounds;
  return fmt::format(
      "its private array of {} for each work-item may have overflowed the stack: use smaller groups, or move "
      "it to a scratch: buffer. If not, {}",
      core::describe_bytes(experiment.private_array_bytes()), bounds);
}

// The parent has seen it, so its absence is a failure, and no mere limit.
Device device_in(const Runtime& runtime, const std::string& id) {
  try {
    return runtime.device(id);
  } catch (const UnsupportedError& error) {
    throw DeviceError(fmt::format("{} vanished in the worker: {}", id, error.what()));
  }
}

io::Record run_experiment(Invocation& invocation, const io::Value& request,
                          const std::filesystem::path& folder, std::vector<std::string>& notes) {
  RuntimeOptions options = invocation.runtime_options();
  if (invocation.has("--oclgrind")) options.cache_folder = "";
  const Runtime runtime(options);
  const Device device = device_in(runtime, request["device"].text());
  os::write_file(folder / kCrashAdviceFile,
                 "it was building the file: the compiler may have run out of memory, or have a fault");
  if (std::string usage = usage_if_needed(device, invocation); !usage.empty()) return {{"usage", usage}};

  Experiment experiment(device, invocation, request["twin"].number() != 0,
                        [&](std::string_view notice) { notes.emplace_back(notice); });
  if (invocation.has("team")) experiment.share(runtime.team(invocation.text("team")), invocation);
  const double budget = request["sampling_seconds"].number();
  if (budget == 0) check_output_files(experiment);
  os::write_file(folder / kCrashAdviceFile, advice_if_it_crashes(experiment));
  const Experiment::Run first = experiment.run();
  if (invocation.has("--trace")) runtime.write_trace(folder / "trace.json");
  if (invocation.has("--check")) {
    find_changed_inputs(experiment, first, notes);
    find_unwritten(experiment, first, notes);
  }
  io::List outputs;
  for (const Experiment::Output& output : experiment.outputs()) {
    save(folder / fmt::format("{}.npy", outputs.size()), first.outputs[outputs.size()]);
    outputs.emplace_back(io::Record{{"name", output.name},
                                    {"position", output.position},
                                    {"file", experiment.slots()[output.slot].file},
                                    {"descr", experiment.slots()[output.slot].descr}});
  }

  bench::Samples kernel{{first.kernel_seconds}};
  bench::Samples total{{first.total_seconds}};
  if (budget != 0) {
    kernel = total = {};
    const bench::Contender contender{[&] {
                                       const Experiment::Run run = experiment.run();
                                       return bench::Timing{run.kernel_seconds, run.total_seconds};
                                     },
                                     &kernel, &total};
    bench::sample_in_turns({&contender, 1}, {.budget_seconds = budget});
  }
  if (!core::state_of(device).clock_is_trusted())
    notes.emplace_back("the device's clock gives impossible times, so kernel times are by the host's");
  notes.insert(notes.end(), first.sharing.notes.begin(), first.sharing.notes.end());
  return {{"usage", ""},
          {"sharing", bench::to_record(first.sharing)},
          {"kernel", experiment.info().name},
          {"device", device.info().id},
          {"device_name", device.info().name},
          {"kernel_samples", kernel.seconds},
          {"total_samples", total.seconds},
          {"details", details_of(experiment)},
          {"items", experiment.items()},
          {"build_seconds", device.activity().build_seconds},
          {"outputs", outputs}};
}

}  // namespace

std::string serve(const std::string& request_text, const std::filesystem::path& folder) {
  const io::Value request = io::from_json(request_text, "the worker's request");
  const io::Settings flags = flags_from(request["flags"]);
  if (flags.has("--verbose"))
    set_log_level(flags.texts("--verbose").size() == 1 ? LogLevel::info : LogLevel::debug);
  std::vector<std::string> notes;
  io::Record reply;
  const auto fail = [&](const char* kind, const std::exception& error) {
    reply = {{"kind", kind}, {"error", error.what()}};
  };
  try {
    Console unused(true);
    Invocation invocation(flags, unused, {});
    reply = run_experiment(invocation, request, folder, notes);
  } catch (const InputError& error) {
    fail("input", error);
  } catch (const CheckError& error) {
    fail("check", error);
  } catch (const UnsupportedError& error) {
    fail("unsupported", error);
  } catch (const OutOfMemoryError& error) {
    fail("unsupported", error);
  } catch (const std::exception& error) {
    fail("failed", error);
  }
  reply.push_back({"notes", notes});
  return io::to_json(reply);
}

}  // namespace polykern::cli::kernel
