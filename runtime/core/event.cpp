#include <polykern/error.hpp>
#include <polykern/kernel.hpp>

#include "runtime/core/device_state.hpp"

namespace polykern {
namespace {

const core::Signal& timed_signal(const std::shared_ptr<core::Signal>& signal) {
  if (!signal) throw InputError("this launch was not timed: launch it with {.global = ..., .timed = true}");
  return *signal;
}

}  // namespace

void Event::wait() const {
  if (ticket_ != 0) device_->wait({ticket_, signal_});
}

bool Event::done() const { return ticket_ == 0 || device_->has_reached({ticket_, signal_}); }

double Event::seconds() const {
  return ticket_ == 0 ? 0 : device_->seconds_between(timed_signal(signal_), {ticket_, signal_});
}

std::chrono::steady_clock::time_point Event::start_time() const {
  using Clock = std::chrono::steady_clock;
  const core::Signal& signal = timed_signal(signal_);
  wait();
  return Clock::time_point(
      std::chrono::round<Clock::duration>(std::chrono::duration<double>(signal.started_at())));
}

}  // namespace polykern
