#include "host/dispatch/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <polykern/error.hpp>
#include <thread>

#include "host/dispatch/sources.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/ranking.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::dispatch {
namespace {

using core::Internals;

// A CPU has no watchdog, and longer steps keep its caches and packed operands useful.
double step_seconds(const DeviceInfo& info) { return info.type == DeviceType::cpu ? 0.25 : 0.1; }

// How far a step may outgrow the first guess. Cheap rows may be followed by dear ones.
constexpr double kMostGrowth = 8;
// A textbook kernel reaches about this part of a device's nominal rate.
constexpr double kPlainEfficiency = 1.0 / 16;

}  // namespace

Call::Call(Device device, const Job& job, Configuration configuration, const CallOptions& options,
           double operations, std::function<void(double)> progress)
    : device_(std::move(device)),
      job_(job),
      configuration_(std::move(configuration)),
      options_(options),
      operations_(operations),
      progress_(std::move(progress)) {}

std::size_t Call::parameter(const std::string& name) const {
  const std::int64_t value = configuration_.parameters.at(name);
  if (value < 0) throw UnsupportedError(fmt::format("the parameter {} cannot be {}", name, value));
  return static_cast<std::size_t>(value);
}

Kernel Call::kernel(std::string_view file, const std::string& name, const source::Defines& defines) {
  const std::string stem = fmt::format("{}/{}", job_.routine, file);
  std::map<std::string, std::string> macros;
  for (const auto& [macro, value] : configuration_.parameters) macros[macro] = std::to_string(value);
  for (const auto& [macro, value] : defines) macros[macro] = value;
  std::string key = fmt::format("{} {}", stem, name_of(job_.type));
  for (const auto& [macro, value] : macros) key.append(" ").append(macro).append("=").append(value);

  const std::shared_ptr<core::DeviceState>& state = Internals::state(device_);
  const double start = core::now();
  std::shared_ptr<core::BuiltProgram> program = state->kept_program(key, [&] {
    wait();
    for (auto& standard : standard_defines(info(), job_.type)) macros.insert(std::move(standard));
    return std::make_shared<core::BuiltProgram>(
        *state, builtin_request(info(), stem, {macros.begin(), macros.end()}));
  });
  build_seconds_ += core::now() - start;
  if (source_ != "cuda")
    source_ = info().backend == Backend::opencl  ? "opencl"
              : builds_native_cuda(info(), stem) ? "cuda"
                                                 : "mapped";
  return Internals::program(
             std::make_shared<core::ProgramState>(core::ProgramState{state, std::move(program)}))
      .kernel(name);
}

std::size_t Call::group_size(const Kernel& kernel, std::size_t wanted) const {
  return std::bit_floor(std::max<std::size_t>(
      1, std::min({wanted, kernel.info().max_group_size, info().max_group_extents[0]})));
}

void Call::require_group(const Extents& group, std::size_t local_bytes) const {
  const auto refuse = [&](std::string_view limit, std::size_t needed, std::size_t has) {
    throw UnsupportedError(fmt::format("the variant {} needs {} of {}, and {} allows {}", variant(), limit,
                                       needed, core::state_of(device_).label(), has));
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
      core::state_of(device_).label(), kernel.info().name, kernel.info().max_group_size));
}

void Call::launch_list(const Kernel& kernel, const Range& range, std::span<Argument> arguments) {
  check_stop();
  const bool timed = options_.report != nullptr;
  bool ready = true;
  for (Argument& argument : arguments) {
    if (!Internals::is_array(argument)) continue;
    core::Storage& storage = Internals::storage(argument.array());
    if (argument.access() == Access::out) {
      const auto is_it = [&](const AnyArray& array) { return same_array(array, argument.array()); };
      if (std::ranges::any_of(written_, is_it)) {
        argument = inout(argument.array());
      } else {
        written_.push_back(argument.array());
      }
    }
    ready = ready && storage.is_ready(core::state_of(device_), argument.access());
  }
  if (!ready) wait();  // the device would sit idle through the transfer, which is not kernel time

  const core::Timing timing = !timed           ? core::Timing::none
                              : stretch_start_ ? core::Timing::inside
                                               : core::Timing::start;
  const core::Position position = core::launch(*Internals::state(kernel), range, arguments, timing);
  if (position.ticket == 0) return;
  started_work_ = true;
  last_launch_ = position;
  if (position.signal) unconfirmed_.push_back(position);
  constexpr std::size_t kMostUnconfirmed = 1024;  // drivers slow down with many live events
  if (unconfirmed_.size() > kMostUnconfirmed) confirm(kMostUnconfirmed / 2);
  if (timing == core::Timing::start) stretch_start_ = position.signal;
}

core::Position Call::mark() {
  core::DeviceState& state = core::state_of(device_);
  if (!last_launch_.signal || !last_launch_.signal->marks_end)
    last_launch_ = state.queued(state.driver().mark());
  return last_launch_;
}

void Call::wait() {
  if (!stretch_start_) return;
  const std::shared_ptr<core::Signal> start = std::move(stretch_start_);
  const core::Position end = mark();
  kernel_seconds_ += core::state_of(device_).seconds_between(*start, end);
  confirm(unconfirmed_.size());
}

// A failure may show only in the signal of the launch that failed.
void Call::confirm(std::size_t count) {
  const auto end = unconfirmed_.begin() + static_cast<std::ptrdiff_t>(count);
  std::for_each(unconfirmed_.begin(), end,
                [&](const core::Position& launch) { core::state_of(device_).wait(launch); });
  unconfirmed_.erase(unconfirmed_.begin(), end);
}

// Drivers spin while they wait, which would take a core from the host's own work.
void Call::wait_politely(const core::Position& position) {
  while (position.signal && !position.signal->done()) {
    check_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  core::state_of(device_).wait(position);
}

void Call::on_host(const std::function<void()>& work) {
  check_stop();
  core::state_of(device_).require_not_forked();
  started_work_ = true;
  const cpu::Threads threads(info().compute_units, info().id);
  const double start = core::now();
  work();
  kernel_seconds_ += core::now() - start;
  core::state_of(device_).context().trace.add(info().id, core::Trace::Track::kernel, job_.routine, start);
}

void Call::in_steps(std::size_t count, std::size_t grain,
                    const std::function<void(std::size_t, std::size_t)>& step, double share) {
  const bool is_plain = variant() == "plain" && info().backend != Backend::serial;
  const double expected_seconds =
      operations_ * share / (core::nominal_rate(info()) * (is_plain ? kPlainEfficiency : 1));
  const double target = step_seconds(info());
  const double before = std::exchange(fraction_done_, std::min(1.0, fraction_done_ + share));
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
    // A device has now finished the step before this one; the host, this one.
    if (info().runs_kernels()) wait_politely(std::exchange(ahead, mark()));
    if (const std::size_t reached = info().runs_kernels() ? begin : end; reached > finished) {
      const double seconds = core::now() - std::exchange(finished_at, core::now());
      size = std::min(static_cast<double>(reached - std::exchange(finished, reached)) * target / seconds,
                      first_guess * kMostGrowth);
      if (progress_) progress_(before + share * static_cast<double>(reached) / static_cast<double>(count));
    }
    begin = end;
  }
}

void Call::check_stop() const {
  if (options_.stop.stop_requested()) throw Cancelled(fmt::format("{} was stopped", job_.routine));
}

void Call::note(std::string text) {
  if (std::ranges::count(notes_, text) == 0) notes_.push_back(std::move(text));
}

void Call::finish(Report& report) {
  wait();
  if (options_.report != nullptr && !core::state_of(device_).clock_is_trusted()) {
    note(fmt::format("the clock of {} gives impossible times, so kernel times are by the host's", info().id));
  }
  report.variant = variant();
  report.parameters = configuration_.parameters;
  report.source = source_;
  report.kernel_seconds += kernel_seconds_;
  report.build_seconds += build_seconds_;
  report.notes.insert(report.notes.end(), notes_.begin(), notes_.end());
}

AnyArray scratch(DType type, Shape shape) {
  AnyArray array(type, std::move(shape));
  Internals::storage(array).mark_scratch();
  return array;
}

HostView<std::byte> overwrite_bytes(const AnyArray& array) {
  return Internals::storage(array).view(Access::out);
}

bool same_array(const AnyArray& first, const AnyArray& second) {
  return &Internals::storage(first) == &Internals::storage(second);
}

bool overlap(const AnyArray& first, const AnyArray& second) {
  return Internals::storage(first).overlaps(Internals::storage(second));
}

}  // namespace polykern::dispatch
