#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "runtime/core/allocator.hpp"
#include "runtime/core/driver.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/staging.hpp"
#include "runtime/core/stopwatch.hpp"

namespace polykern::core {

struct Context;
class BuiltProgram;

/// The state of a Device: its driver, opened at first use, its memory, and its queue's progress.
class DeviceState : public std::enable_shared_from_this<DeviceState> {
 public:
  DeviceState(Discovery::Found found, std::shared_ptr<Context> context);
  ~DeviceState();

  const DeviceInfo& info() const { return info_; }
  Context& context() const { return *context_; }
  /// Unlike its address, no later device has it.
  std::uint64_t serial_number() const { return serial_number_; }
  /// "opencl:0 (NVIDIA H100)", for messages.
  std::string label() const;

  /// Throws DeviceError once the device is lost, and UnsupportedError on `openmp` and `serial` with no
  /// compiler.
  Driver& driver();
  /// Throws DeviceError in a child that was forked after the threads that this device needs had started.
  void require_not_forked() const;
  Allocator& allocator() { return allocator_; }
  Staging& staging() { return staging_; }
  Stopwatch& stopwatch() { return stopwatch_; }

  /// Gives the next ticket to a command that has just been enqueued.
  Position queued(std::shared_ptr<Signal> signal = nullptr) { return {++queued_, std::move(signal)}; }
  void wait(const Position& position);
  /// Whether `wait` would return at once.
  bool has_reached(const Position& position);
  /// Queues a signal for everything so far.
  Position mark();
  void finish() { wait({queued_.load(), nullptr}); }
  /// Waits for `last`, and returns the device time from the start of `first`. Where the device's clock cannot
  /// be right, it returns the host's, and `clock_is_trusted` turns false.
  double seconds_between(const Signal& first, const Position& last);
  bool clock_is_trusted() const { return clock_is_trusted_; }

  Activity activity() const;
  template <class Change>
  void count(Change change) {
    const std::scoped_lock lock(activity_mutex_);
    change(activity_);
  }

  std::atomic<std::uint64_t> launches{0};        ///< Counted apart, so that a launch takes no lock for it.
  std::atomic<std::uint64_t> programs_built{0};  ///< Compiled, or loaded from the cache.

  /// Programs that stay built for as long as the device lives.
  std::shared_ptr<BuiltProgram> kept_program(const std::string& key,
                                             const std::function<std::shared_ptr<BuiltProgram>()>& build);

 private:
  void note_completed(std::uint64_t ticket);

  static inline std::atomic<std::uint64_t> last_serial_number;
  const std::uint64_t serial_number_ = ++last_serial_number;
  DeviceInfo info_;
  std::shared_ptr<Context> context_;
  std::function<std::unique_ptr<Driver>()> open_;
  std::mutex open_mutex_;
  std::unique_ptr<Driver> driver_;
  std::atomic<bool> opened_{false};
  std::atomic<bool> lost_{false};
  std::atomic<bool> clock_is_trusted_{true};

  Allocator allocator_;
  Staging staging_;
  Stopwatch stopwatch_{*this};
  std::atomic<std::uint64_t> queued_{0};
  std::atomic<std::uint64_t> completed_{0};
  std::mutex probe_mutex_;
  Position probe_;  // a mark by which has_reached learns of commands that have no signal

  mutable std::mutex activity_mutex_;
  Activity activity_;
  std::mutex programs_mutex_;
  std::unordered_map<std::string, std::shared_ptr<BuiltProgram>> programs_;
};

inline DeviceState& state_of(const Device& device) { return *Internals::state(device); }

}  // namespace polykern::core
