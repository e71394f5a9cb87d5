#pragma once

#include <atomic>

#include "runtime/core/driver.hpp"

// NVIDIA's drivers charge the first launch after a pause or a transfer with 10 to 20 us that are not the
// kernel's: CUDA with the host's cold launch call, OpenCL with work of its own. So a user's program gets an
// empty kernel too, which goes just before such a launch if that is timed.
namespace polykern::core {

constexpr const char* kIdleKernel = "polykern_idle";

inline bool gets_idle_kernel(const BuildRequest& request) { return request.describes_parameters; }

class IdleLaunchClock {
 public:
  /// Notes a timed launch at that time, and returns whether the empty kernel should go first.
  bool is_due(double now) { return now - last_.exchange(now, std::memory_order_relaxed) > kLongPauseSeconds; }
  void note_transfer() { last_.store(0, std::memory_order_relaxed); }

 private:
  static constexpr double kLongPauseSeconds = 500e-6;
  std::atomic<double> last_{0};
};

}  // namespace polykern::core
