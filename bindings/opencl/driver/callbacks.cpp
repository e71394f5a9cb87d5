#include "callbacks.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "worker.hpp"

namespace polykern::icd {
namespace {

constexpr std::chrono::milliseconds kGraceForCallbacks{20};

std::atomic<std::uint64_t> callbacks_posted{0};
std::atomic<std::uint64_t> callbacks_finished{0};
thread_local bool is_in_callback = false;

}  // namespace

void call_back(std::function<void()> callback) {
  static Worker& caller = *new Worker;
  ++callbacks_posted;
  caller.post([call = std::move(callback)]() mutable {
    is_in_callback = true;
    std::exchange(call, nullptr)();
    ++callbacks_finished;
  });
}

void let_callbacks_finish() {
  const std::uint64_t due = callbacks_posted;
  if (callbacks_finished >= due || is_in_callback) return;
  const auto deadline = std::chrono::steady_clock::now() + kGraceForCallbacks;
  while (callbacks_finished < due && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

}  // namespace polykern::icd
