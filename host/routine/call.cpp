#include <fmt/core.h>

#include <bit>
#include <thread>

#include "host/routine/state.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/ranking.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern {
namespace {

using core::Internals;

// A CPU has no watchdog, and longer steps keep its caches and packed operands useful.
double step_seconds(const DeviceInfo& info) { return info.type == DeviceType::cpu ? 0.25 : 0.1; }

// How far a step may grow beyond the first estimate: cheap rows may be followed by expensive ones.
constexpr double kMostGrowth = 8;
// A textbook kernel reaches about this fraction of a device's nominal rate.
constexpr double kPlainEfficiency = 1.0 / 16;

// Drivers spin while they wait, which would take a core from the host's own work, so this polls and sleeps.
void sleep_until(const Call& call, const core::Position& position) {
  while (position.signal && !position.signal->done()) {
    call.check_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  core::state_of(call.device()).wait(position);
}

void refuse_if_input(const Piece& piece, const core::Storage& written) {
  std::optional<std::size_t> input;
  for (std::size_t index = 0; index < piece.arrays.size(); ++index) {
    if (&Internals::storage(piece.arrays[index]) != &written) continue;
    if (piece.job.operands[index].access != Access::in) return;
    input = index;
  }
  if (input) throw InputError(fmt::format("operand {} is an input, and a launch would write it", *input));
}

}  // namespace

const Device& Call::device() const { return state_.device; }
const std::string& Call::variant() const { return state_.candidate.configuration.variant; }
const Parameters& Call::parameters() const { return state_.candidate.configuration.parameters; }
double Call::operations() const { return state_.operations; }

std::size_t Call::parameter(const std::string& name) const {
  const auto found = parameters().find(name);
  if (found == parameters().end())
    throw InputError(fmt::format("the variant {} has no parameter {}", variant(), name));
  if (found->second < 0)
    throw UnsupportedError(fmt::format("the parameter {} cannot be {}", name, found->second));
  return static_cast<std::size_t>(found->second);
}

routines::Candidate::KeptKernel Call::State::find_kernel(Call& call, std::string_view file,
                                                         const std::string& name, const Defines& defines,
                                                         const Prologue& prologue) {
  const std::string& path = routine.kernel_path(device.info(), file);
  const bool native_cuda = language_of({path}) == Language::cuda;
  std::map<std::string, std::string> macros;
  for (const auto& [macro, value] : call.parameters()) macros[macro] = std::to_string(value);
  for (const auto& [macro, value] : defines) macros[macro] = value;
  const std::optional<DType> type = piece.job.type;
  std::string key = fmt::format("{} {} {}", routine.id, file, type ? name_of(*type) : "");
  for (const auto& [macro, value] : macros) key.append("\n").append(macro).append("=").append(value);
  key.append(1, '\0').append(prologue.key);

  const std::shared_ptr<core::DeviceState>& owner = Internals::state(device);
  const double start = core::now();
  std::shared_ptr<core::BuiltProgram> program = owner->kept_program(key, [&] {
    call.wait();
    for (auto& standard : standard_defines(device.info(), type, native_cuda))
      macros.insert(std::move(standard));
    try {
      return routine.build(device, path, {macros.begin(), macros.end()},
                           prologue.text ? prologue.text() : "");
    } catch (const BuildError& error) {
      throw BuildError(fmt::format("variant {}: {}", to_text(candidate.configuration), error.what()));
    }
  });
  report.build_seconds += core::now() - start;
  const Kernel kernel =
      Internals::program(std::make_shared<core::ProgramState>(core::ProgramState{owner, std::move(program)}))
          .kernel(name);
  const core::KernelState& found = *Internals::state(kernel);
  return {found.program.get(), found.entry, found.signature, native_cuda};
}

Kernel Call::kernel(std::string_view file, const std::string& name, const Defines& defines,
                    const Prologue& prologue) {
  routines::MemoKey key;
  key << file << name << defines.size();
  for (const auto& [macro, value] : defines) key << macro << value;
  key.append(prologue.key);
  const routines::Candidate::KeptKernel kept = state_.candidate.kernels.get(
      key, [&] { return state_.find_kernel(*this, file, name, defines, prologue); });
  if (std::string& source = state_.report.source; state_.options.report != nullptr && source != "cuda")
    source = routines::kernel_source(info(), kept.native_cuda);
  // The kernel holds the device, which holds the program.
  return Internals::kernel(std::make_shared<core::KernelState>(core::KernelState{
      Internals::state(device()), {std::shared_ptr<void>(), kept.program}, kept.entry, kept.signature}));
}

std::size_t Call::group_size(const Kernel& kernel, std::size_t wanted) const {
  return std::bit_floor(std::max<std::size_t>(
      1, std::min({wanted, kernel.info().max_group_size, info().max_group_extents[0]})));
}

void Call::require_group(const Extents& group, std::size_t local_bytes) const {
  const auto refuse = [&](std::string_view limit, std::size_t needed, std::size_t has) {
    throw UnsupportedError(fmt::format("the variant {} needs {} of {}, and {} allows {}", variant(), limit,
                                       needed, core::state_of(device()).label(), has));
  };
  const std::size_t items = group[0] * group[1] * group[2];
  if (items == 0 || items > info().max_group_size) refuse("a work-group size", items, info().max_group_size);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (group[axis] > info().max_group_extents[axis])
      refuse(fmt::format("a work-group extent along axis {}", axis), group[axis],
             info().max_group_extents[axis]);
  }
  if (local_bytes > info().local_memory_bytes)
    refuse("a local memory size", local_bytes, info().local_memory_bytes);
}

void Call::require_group(const Kernel& kernel, std::size_t items) const {
  if (items <= kernel.info().max_group_size) return;
  throw UnsupportedError(fmt::format(
      "the variant {} needs a work-group size of {}, and {} allows its kernel {} only {}", variant(), items,
      core::state_of(device()).label(), kernel.info().name, kernel.info().max_group_size));
}

void Call::launch_list(const Kernel& kernel, const Range& range, std::span<Argument> arguments) {
  check_stop();
  const bool timed = state_.options.report != nullptr;
  bool ready = true;
  for (Argument& argument : arguments) {
    if (!Internals::is_array(argument)) continue;
    core::Storage& storage = Internals::storage(argument.array());
    if (argument.access() != Access::in) refuse_if_input(state_.piece, storage);
    if (argument.access() == Access::out) {
      if (std::ranges::any_of(state_.written, [&](const auto& other) { return other.get() == &storage; })) {
        argument = inout(argument.array());
      } else {
        state_.written.push_back(storage.shared_from_this());
      }
    }
    if (state_.batch_start) ready = ready && storage.is_ready(core::state_of(device()), argument.access());
  }
  if (!ready) wait();  // the device would sit idle through the transfer, which is not kernel time

  const core::Timing timing = !timed               ? core::Timing::none
                              : state_.batch_start ? core::Timing::inside
                                                   : core::Timing::start;
  const core::Position position = core::launch(*Internals::state(kernel), range, arguments, timing);
  if (position.ticket == 0) return;
  state_.started_work = true;
  state_.last_launch = position;
  if (position.signal) state_.unchecked.push_back(position);
  constexpr std::size_t kMostUnchecked = 1024;  // drivers slow down with many live events
  if (state_.unchecked.size() > kMostUnchecked) state_.check_launches(kMostUnchecked / 2);
  if (timing == core::Timing::start) state_.batch_start = position.signal;
}

core::Position Call::State::mark() {
  core::DeviceState& queue = core::state_of(device);
  if (!last_launch.signal || !last_launch.signal->marks_end) last_launch = queue.mark();
  return last_launch;
}

// A driver may report a failure only in the event of the launch that failed.
void Call::State::check_launches(std::size_t count) {
  const auto end = unchecked.begin() + static_cast<std::ptrdiff_t>(count);
  std::for_each(unchecked.begin(), end,
                [&](const core::Position& launch) { core::state_of(device).wait(launch); });
  unchecked.erase(unchecked.begin(), end);
}

void Call::wait() {
  if (!state_.batch_start) return;
  const std::shared_ptr<core::Signal> start = std::move(state_.batch_start);
  state_.report.kernel_seconds += core::state_of(device()).seconds_between(*start, state_.mark());
  state_.check_launches(state_.unchecked.size());
}

void Call::on_host(const std::function<void()>& work) {
  check_stop();
  core::state_of(device()).require_not_forked();
  state_.started_work = true;
  const cpu::Threads threads(info().compute_units, info().id);
  core::Trace& trace = core::state_of(device()).context().trace;
  if (state_.options.report == nullptr && !trace.enabled()) return work();
  const double start = core::now();
  work();
  state_.report.kernel_seconds += core::now() - start;
  trace.add(info().id, core::Trace::Track::kernel, state_.routine.name, start);
}

void Call::run_nested(const std::function<void(const CallOptions&)>& work) {
  wait();
  state_.started_work = true;
  Report inner;
  work({.stop = state_.options.stop, .report = state_.options.report == nullptr ? nullptr : &inner});
  state_.report.kernel_seconds += inner.kernel_seconds;
  state_.report.build_seconds += inner.build_seconds;
  for (std::string& text : inner.notes) note(std::move(text));
}

void Call::in_steps(std::size_t count, std::size_t grain,
                    const std::function<void(std::size_t, std::size_t)>& step, double share) {
  const bool is_plain = variant() == "plain" && !info().capabilities().is_reference;
  const double expected_seconds =
      operations() * share / (core::nominal_rate(info()) * (is_plain ? kPlainEfficiency : 1));
  const double target = step_seconds(info());
  const double before = std::exchange(state_.fraction_done, std::min(1.0, state_.fraction_done + share));
  if (count == 0) return;
  if (expected_seconds <= target) return step(0, count);

  const double first_guess =
      std::max(static_cast<double>(count) * target / expected_seconds, static_cast<double>(grain));
  double size = first_guess;
  core::Position ahead;
  std::size_t finished = 0;
  double finished_at = core::now();
  for (std::size_t begin = 0; begin < count;) {
    check_stop();
    const std::size_t end =
        std::min(count, begin + std::max<std::size_t>(static_cast<std::size_t>(size) / grain, 1) * grain);
    step(begin, end);
    // An asynchronous device is kept one step ahead, so only the step before this one is known to be done.
    const bool is_queued = info().capabilities().is_asynchronous;
    if (is_queued) sleep_until(*this, std::exchange(ahead, state_.mark()));
    if (const std::size_t reached = is_queued ? begin : end; reached > finished) {
      const double seconds = core::now() - std::exchange(finished_at, core::now());
      size = std::min(static_cast<double>(reached - std::exchange(finished, reached)) * target / seconds,
                      first_guess * kMostGrowth);
      if (state_.progress)
        state_.progress(before + share * static_cast<double>(reached) / static_cast<double>(count));
    }
    begin = end;
  }
}

void Call::check_stop() const {
  if (state_.options.stop.stop_requested())
    throw Cancelled(fmt::format("{} was stopped", state_.routine.name));
}

void Call::note(std::string text) {
  if (std::ranges::count(state_.report.notes, text) == 0) state_.report.notes.push_back(std::move(text));
}

AnyArray scratch(DType type, Shape shape) {
  AnyArray array(type, std::move(shape));
  Internals::storage(array).mark_scratch();
  return array;
}

HostView<std::byte> overwrite_bytes(const AnyArray& array) { return Internals::view(array, Access::out); }

bool same_array(const AnyArray& first, const AnyArray& second) {
  return &Internals::storage(first) == &Internals::storage(second) &&
         Internals::first_byte(first) == Internals::first_byte(second);
}

bool overlap(const AnyArray& first, const AnyArray& second) { return Internals::overlap(first, second); }

}  // namespace polykern
