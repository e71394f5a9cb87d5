#pragma once

#include <atomic>
#include <thread>

namespace polykern::icd {

/// For sections of a few instructions that every call passes through. Where two threads meet, a mutex would
/// put one to sleep, which costs more than a launch.
class SpinLock {
 public:
  void lock() {
    constexpr int kSpinsBeforeYield = 1000;
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; is_held_.load(std::memory_order_relaxed); ++spins) {
        if (spins >= kSpinsBeforeYield) std::this_thread::yield();
      }
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_{false};
};

}  // namespace polykern::icd
