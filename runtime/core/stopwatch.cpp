#include "runtime/core/stopwatch.hpp"

#include <algorithm>

#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"

namespace polykern::core {
namespace {

// Drivers slow down with many live events.
constexpr std::size_t kMostUnread = 1024;

}  // namespace

std::optional<double> Stopwatch::kernel_seconds(const std::function<void()>& work) {
  const std::scoped_lock turn(turn_);
  const std::shared_ptr<void> reset(nullptr, [this](void*) {
    const std::scoped_lock lock(mutex_);
    running_ = false;
    unread_.clear();
    seconds_.reset();
  });
  running_ = true;
  const double start = now();
  work();
  const std::scoped_lock lock(mutex_);
  read_until(0);
  // When timing falls back to the host's clock, the times of queued launches overlap.
  return seconds_ ? std::optional(std::min(*seconds_, now() - start)) : std::nullopt;
}

void Stopwatch::add(const Position& launch) {
  const std::scoped_lock lock(mutex_);
  if (running_) unread_.push_back(launch);
  read_until(kMostUnread);
}

void Stopwatch::read_until(std::size_t left) {
  for (; unread_.size() > left; unread_.pop_front())
    seconds_ = seconds_.value_or(0) + device_.seconds_between(*unread_.front().signal, unread_.front());
}

}  // namespace polykern::core
