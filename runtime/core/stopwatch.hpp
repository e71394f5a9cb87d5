#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "runtime/core/position.hpp"

namespace polykern::core {

class DeviceState;

/// Adds up the device time of the launches that other code makes.
class Stopwatch {
 public:
  explicit Stopwatch(DeviceState& device) : device_(device) {}

  /// Runs `work` and waits for it. Empty if it launched nothing. Launches by other threads count too.
  std::optional<double> kernel_seconds(const std::function<void()>& work);

  bool running() const { return running_.load(std::memory_order_relaxed); }
  void add(const Position& launch);

 private:
  void read_until(std::size_t left);

  DeviceState& device_;
  std::mutex turn_;
  std::atomic<bool> running_{false};
  std::mutex mutex_;
  std::deque<Position> unread_;
  std::optional<double> seconds_;
};

}  // namespace polykern::core
