#include "runtime/os/threads.hpp"

#include <pthread.h>

#include <mutex>
#include <system_error>
#include <vector>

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

DefaultFloatMode::DefaultFloatMode() {
  fegetmode(&before_);
  fesetmode(FE_DFL_MODE);
}

DefaultFloatMode::~DefaultFloatMode() { fesetmode(&before_); }

void flush_subnormals() {
#if defined(__x86_64__)
  constexpr unsigned kFlushResultsAndOperands = 0x8040;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | kFlushResultsAndOperands);
#elif defined(__aarch64__)
  asm volatile("mrs x9, fpcr\n orr x9, x9, 1 << 24\n msr fpcr, x9" : : : "x9");
#endif
}

}  // namespace polykern::os
