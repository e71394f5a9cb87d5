#include "runtime/os/lifetime.hpp"

#include <atomic>
#include <cstdlib>

#include "runtime/os/windows/api.hpp"

namespace polykern::os {
namespace {

std::atomic<bool> exiting{false};

// A DLL's exit handlers run after every other thread has been ended, and perhaps after a driver's.
bool dlls_are_unloading() {
  using Query = BOOLEAN(NTAPI*)();
  static const auto query = reinterpret_cast<Query>(
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress")));
  return query != nullptr && query() != 0;
}

}  // namespace

void note_driver_started() {
  std::atexit([] { exiting = true; });
}

bool drivers_usable() { return !exiting && !dlls_are_unloading(); }

// Windows has no fork.
bool forked_after_driver_started() { return false; }
void note_threads_started() {}
bool forked_after_threads_started() { return false; }

}  // namespace polykern::os
