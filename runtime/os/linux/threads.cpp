#include "runtime/os/threads.hpp"

#include <pthread.h>

#include <cfenv>
#include <cstring>
#include <mutex>
#include <system_error>
#include <vector>

#include "runtime/os/per_thread.hpp"

namespace polykern::os {

std::string try_threads(unsigned count, std::size_t stack_bytes) {
  const auto pass_gate = [](void* gate) -> void* {
    const std::scoped_lock lock(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  std::vector<pthread_t> threads;
  threads.reserve(count);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stack_bytes != 0) pthread_attr_setstacksize(&attributes, stack_bytes);
  std::mutex gate;
  int refusal = 0;
  gate.lock();
  for (pthread_t thread; refusal == 0 && threads.size() < count;) {
    refusal = pthread_create(&thread, &attributes, pass_gate, &gate);
    if (refusal == 0) threads.push_back(thread);
  }
  gate.unlock();
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return refusal == 0 ? "" : std::generic_category().message(refusal);
}

void keep_until_thread_ends(AnyObject object) {
  thread_local std::vector<AnyObject> kept;
  kept.push_back(std::move(object));
}

DefaultFloatMode::DefaultFloatMode() {
  femode_t mode{};
  fegetmode(&mode);
  static_assert(sizeof mode <= sizeof before_);
  std::memcpy(&before_, &mode, sizeof mode);
  fesetmode(FE_DFL_MODE);
}

DefaultFloatMode::~DefaultFloatMode() {
  femode_t mode{};
  std::memcpy(&mode, &before_, sizeof mode);
  fesetmode(&mode);
}

// Linux does not ask where a thread's stack is.
StackBounds exchange_stack_bounds(StackBounds bounds) { return bounds; }

void flush_subnormals() {
#if defined(__x86_64__)
  constexpr unsigned kFlushResultsAndOperands = 0x8040;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | kFlushResultsAndOperands);
#elif defined(__aarch64__)
  asm volatile("mrs x9, fpcr\n orr x9, x9, 1 << 24\n msr fpcr, x9" : : : "x9");
#endif
}

}  // namespace polykern::os
