#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <polykern/results.hpp>

#include "host/io/formats.hpp"
#include "host/services/bench/sampling.hpp"
#include "host/services/kernel/experiment.hpp"
#include "host/services/kernel/images.hpp"
#include "host/services/kernel/json.hpp"
#include "host/services/kernel/kernel_file.hpp"
#include "host/services/kernel/names.hpp"
#include "host/services/kernel/tuned.hpp"
#include "host/services/tasks.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::services {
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
// run: marking a counter, say, would change what the kernel does.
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

void find_changed_inputs(const Experiment& experiment, const Experiment::Run& run, const KernelJob& job,
                         std::vector<std::string>& notes) {
  for (const std::size_t slot : experiment.inputs_changed_by(run)) {
    if (job.before.contains(std::to_string(slot + 1))) continue;  // a saved launch's output
    const std::string finding = fmt::format(
        "the kernel wrote to its input {}, and those values are not saved: give it as inout:FILE:OUTFILE",
        experiment.slots()[slot].parameter.name);
    // With nothing to save, an input counts as an output that is made in place.
    if (std::ranges::count(experiment.outputs(), slot, &Experiment::Output::slot) == 0)
      throw CheckError(finding);
    notes.push_back(finding);
  }
}

// An output as its file holds it.
AnyArray as_saved(const Slot& slot, const AnyArray& array) {
  if (!io::is_png(slot.file)) return array;
  if (slot.packs_pixels) return unpacked_pixels(array);
  return slot.is_image() ? as_picture(array, slot.format) : array;
}

void check_output_files(const Experiment& experiment) {
  std::vector<std::filesystem::path> files;
  for (const Slot& slot : experiment.slots()) {
    if (slot.role != Slot::Role::output && slot.role != Slot::Role::updated) continue;
    const AnyArray saved = as_saved(slot, slot.argument.array());
    io::check_array_output(slot.file, saved.dtype(), saved.shape(), io::argument_extensions());
    if (!slot.descr.empty()) io::require_extension("write records to", slot.file, {".npy", ".bin"});
    files.push_back(std::filesystem::weakly_canonical(std::filesystem::absolute(slot.file)));
    if (std::ranges::count(files, files.back()) > 1)
      throw InputError(fmt::format("two outputs would be saved to {}", slot.file));
  }
}

Fields details_of(const Experiment& experiment) {
  const KernelInfo& info = experiment.info();
  Fields details{Field("local_memory_bytes", experiment.local_memory_bytes())};
  if (info.registers != 0) details.push_back({"registers", info.registers});
  return details;
}

std::string advice_if_it_crashes(const Experiment& experiment, const DeviceInfo& device) {
  // A CPU's driver keeps the private arrays of a whole work-group on one thread's stack.
  constexpr std::size_t kLargeArray = 2 * core::kKiB;
  const std::string bounds =
      "`run` with `check` on serial, or with `oclgrind`, may find an access out of bounds";
  if (experiment.private_array_bytes() < kLargeArray) return bounds;
  return fmt::format(
      "the program's private array of {} for each work-item may have overflowed the stack: {}move it to a "
      "scratch: buffer. If not, {}",
      describe_bytes(experiment.private_array_bytes()),
      device.runs_kernels() ? "use smaller work-groups, or " : "", bounds);
}

core::Json run_experiment(const core::Task& task, std::vector<std::string>& notes) {
  KernelJob job = task.input.at("job");
  const IsolatedRun how = task.input.at("how");
  RuntimeOptions options = task.options;
  options.guard_zones = options.guard_zones || job.check;
  if (job.oclgrind)
    options = {.cache_folder = "",
               .tuning_file = options.tuning_file,
               .guard_zones = options.guard_zones,
               .trace = options.trace};
  const Runtime runtime(options);
  const std::string team = task.input.at("team");
  const Device device = core::Task::device_in(runtime, team.substr(0, team.find('+')));

  task.save_checkpoint(
      {{"crash_advice", "it was building the file: the compiler may have run out of memory, or have a fault"},
       {"hang_advice", "it was still building the file, or reading the inputs: raise `timeout`"}});
  const auto note = [&](std::string_view notice) { notes.emplace_back(notice); };
  check_lets(job);  // before tuned macros join the user's own
  const std::optional<source::Defines> tuned =
      job.tuned ? take_tuned_values(device, job, note) : std::nullopt;
  if (const auto usage = usage_if_needed(device, job); !usage.empty()) return {{"usage", usage}};
  Experiment experiment(device, job, how.twin, note);
  if (const std::string why = core::state_of(device).context().cache.why_not_private();
      !why.empty() && core::state_of(device).driver().loads_libraries())
    note(why);
  if (team != device.info().id) experiment.share(runtime.team(team), job);
  if (how.sampling_seconds == 0) check_output_files(experiment);

  task.save_checkpoint({{"crash_advice", advice_if_it_crashes(experiment, device.info())}});
  const Experiment::Run first = experiment.run();
  if (options.trace) runtime.write_trace(task.folder / "trace.json");
  if (job.check) {
    find_changed_inputs(experiment, first, job, notes);
    find_unwritten(experiment, first, notes);
  }
  std::vector<Output> outputs;
  for (const auto& [name, position, slot] : experiment.outputs()) {
    const Slot& given = experiment.slots()[slot];
    save(task.folder / fmt::format("{}.npy", position), as_saved(given, first.outputs[outputs.size()]));
    const bool holds_fractions = given.is_image() && given.format.normalized &&
                                 given.format.packing == ImageFormat::Packing::none &&
                                 core::is_integer(given.argument.dtype());
    outputs.push_back({name, position, given.file, given.descr, holds_fractions, layout_of(given.parameter)});
  }

  Result result = task.input.at("result");
  result.kernel = {{first.kernel_seconds}};
  result.total = {{first.total_seconds}};
  if (how.sampling_seconds != 0) {
    result.kernel = result.total = {};
    const auto time_once = [&] {
      const Experiment::Run run = experiment.run();
      return Timing{run.kernel_seconds, run.total_seconds};
    };
    const auto end_turn = [&] {
      core::log(LogLevel::debug, "{} has had a turn at sampling", device.info().id);
      task.pause();
    };
    Contender contender{time_once, &result.kernel, &result.total, end_turn};
    if (runs_on_threads(device.info())) contender.least_turns = kTurnsOnThreads;
    task.pause();  // until the others are built too
    sample_in_turns({&contender, 1}, {.budget_seconds = how.sampling_seconds});
  }
  if (!core::state_of(device).clock_is_trusted())
    notes.emplace_back("the device's clock gives impossible times, so kernel times are by the host's");
  notes.insert(notes.end(), first.sharing.notes.begin(), first.sharing.notes.end());
  result.workload = experiment.info().name;
  result.device = device.info().id;
  result.device_name = device.info().name;
  result.details = details_of(experiment);
  result.work = {.amount = experiment.items(), .unit = "items"};
  Report& report = result.report;
  report.build_seconds = device.activity().build_seconds;
  report.pieces = first.sharing.pieces;
  report.shares = first.sharing.shares;
  report.notes = notes;
  if (tuned) record_tuned_values(*tuned, experiment.range().local, result);
  return {
      {"result", result}, {"report", report}, {"outputs", outputs}, {"source", experiment.source_digest()}};
}

}  // namespace

core::Json kernel_task(const core::Task& task) {
  std::vector<std::string> notes;
  try {
    return run_experiment(task, notes);
  } catch (const MissingFeature& error) {
    return {{"missing_feature", error.what()}};
  } catch (const Error&) {
    task.save_checkpoint({{"notes", notes}});
    throw;
  }
}

}  // namespace polykern::services
