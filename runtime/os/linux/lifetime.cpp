#include "runtime/os/lifetime.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace polykern::os {
namespace {

std::atomic<bool> exiting{false};
std::atomic<bool> forked{false};
std::atomic<bool> threads_left_behind{false};

}  // namespace

void note_driver_started() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { forked = true; }); });
  // Exit handlers run in reverse order, so each new one precedes any that the driver has just added.
  std::atexit([] { exiting = true; });
}

bool forked_after_driver_started() { return forked; }

void note_threads_started() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { threads_left_behind = true; }); });
}

bool forked_after_threads_started() { return threads_left_behind; }

bool drivers_usable() { return !exiting && !forked; }

}  // namespace polykern::os
