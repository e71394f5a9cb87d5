#include "runtime/core/device_state.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/log.hpp"
#include "runtime/os/lifetime.hpp"

namespace polykern::core {

DeviceState::DeviceState(Discovery::Found found, std::shared_ptr<Context> context)
    : info_(std::move(found.info)),
      context_(std::move(context)),
      open_(std::move(found.open)),
      allocator_(*this),
      staging_(*this) {}

DeviceState::~DeviceState() {
  try {
    finish();
  } catch (const Error&) {
    // Nobody is left to use the results.
  }
}

std::string DeviceState::label() const { return fmt::format("{} ({})", info_.id, info_.name); }

void DeviceState::require_not_forked() const {
  if (info_.capabilities().runs_host_code ? info_.compute_units > 1 && os::forked_after_threads_started()
                                          : os::forked_after_driver_started()) {
    throw DeviceError(fmt::format(
        "{} cannot be used after a fork: exec a new process, or fork before the first use of a device",
        label()));
  }
}

Driver& DeviceState::driver() {
  const bool has_vendor_driver = !info_.capabilities().runs_host_code;
  require_not_forked();
  if (has_vendor_driver && !os::drivers_usable())
    throw DeviceError(fmt::format("{} cannot be used while the process exits", label()));
  if (lost_)
    throw DeviceError(fmt::format("{} was lost in an earlier failure: restart the program", label()));
  if (!opened_) {
    const std::scoped_lock lock(open_mutex_);
    if (!driver_) {
      const double start = now();
      driver_ = open_();
      if (has_vendor_driver) os::note_driver_started();
      context_->trace.add(info_.id, Trace::Track::build, "open the device", start);
    }
    opened_ = true;
  }
  return *driver_;
}

void DeviceState::wait(const Position& position) {
  if (position.ticket <= completed_ && !position.signal) return;
  Driver& open_driver = driver();
  try {
    if (position.signal) {
      // Tickets from different threads may be a little out of order, so this proves nothing about earlier
      // ones.
      position.signal->wait();
      return;
    }
    const std::uint64_t covered = queued_;
    open_driver.finish();
    note_completed(covered);
  } catch (const DeviceError&) {
    lost_ = true;  // after a watchdog reset, another blocking call may never return
    throw;
  }
}

void DeviceState::note_completed(std::uint64_t ticket) {
  for (std::uint64_t known = completed_;
       known < ticket && !completed_.compare_exchange_weak(known, ticket);) {
  }
}

bool DeviceState::has_reached(const Position& position) {
  if (position.ticket <= completed_) return true;
  if (position.signal) return position.signal->done();
  const std::scoped_lock lock(probe_mutex_);
  if (probe_.signal && probe_.signal->done()) {
    wait(probe_);  // throws if a command failed
    note_completed(std::exchange(probe_, {}).ticket);
  }
  if (position.ticket <= completed_) return true;
  if (!probe_.signal)
    probe_ = {queued_, driver().mark()};  // in this order, so that the mark covers the ticket
  return false;
}

Position DeviceState::mark() { return queued(driver().mark()); }

double DeviceState::seconds_between(const Signal& first, const Position& last) {
  constexpr double kClockSlack = 1.05;
  constexpr double kResolution = 50e-6;
  constexpr double kLeastCredible = 2e-9;  // Mesa's clock reports 1 ns for everything
  wait(last);
  const double on_host = now() - first.queued_at;
  const std::optional<double> on_device = first.seconds_until(*last.signal);
  if (on_device && *on_device >= kLeastCredible && *on_device <= on_host * kClockSlack + kResolution)
    return *on_device;
  if (clock_is_trusted_.exchange(false)) {
    log(LogLevel::warning, "the clock of {} gives impossible times; using the host's", label());
  }
  return on_host;
}

Activity DeviceState::activity() const {
  const std::scoped_lock lock(activity_mutex_);
  Activity all = activity_;
  all.launches = launches;
  return all;
}

std::shared_ptr<BuiltProgram> DeviceState::kept_program(
    const std::string& key, const std::function<std::shared_ptr<BuiltProgram>()>& build) {
  const std::scoped_lock lock(programs_mutex_);
  std::shared_ptr<BuiltProgram>& program = programs_[key];
  if (!program) program = build();
  return program;
}

}  // namespace polykern::core
