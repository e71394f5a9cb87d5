#include "runtime/os/threads.hpp"

#include <xmmintrin.h>

#include <utility>
#include <vector>

#include "runtime/os/per_thread.hpp"
#include "runtime/os/windows/api.hpp"

namespace polykern::os {
namespace {

constexpr unsigned kDefaultSseMode = 0x1F80;

#ifdef __GNUC__
// Windows starts a thread with x87 arithmetic rounded to 53 bits, which would make long double a double. No
// other code uses the x87 on 64-bit Windows.
void NTAPI use_extended_precision(void*, DWORD reason, void*) {
  const unsigned short nearest_in_64_bits = 0x37F;
  if (reason == DLL_PROCESS_ATTACH || reason == DLL_THREAD_ATTACH)
    asm volatile("fldcw %0" : : "m"(nearest_in_64_bits));
}
[[gnu::used, gnu::section(".CRT$XLP")]] const PIMAGE_TLS_CALLBACK kAtThreadStart = use_extended_precision;
#endif

}  // namespace

std::string try_threads(unsigned count, std::size_t stack_bytes) {
  const auto pass_gate = [](void* gate) -> DWORD { return WaitForSingleObject(gate, INFINITE); };
  const Handle gate(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  std::vector<Handle> threads;
  std::string refusal;
  while (refusal.empty() && threads.size() < count) {
    Handle thread(CreateThread(nullptr, stack_bytes, pass_gate, gate.get(), 0, nullptr));
    if (thread) {
      threads.push_back(std::move(thread));
    } else {
      refusal = error_text();
    }
  }
  SetEvent(gate.get());
  for (const Handle& thread : threads) WaitForSingleObject(thread.get(), INFINITE);
  return refusal;
}

void keep_until_thread_ends(AnyObject object) {
  using Kept = std::vector<AnyObject>;
  static const DWORD slot = [] {
    HMODULE pinned = nullptr;  // since a thread may end after the application has freed this library
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<const wchar_t*>(&keep_until_thread_ends), &pinned);
    return FlsAlloc([](void* kept) { delete static_cast<Kept*>(kept); });
  }();
  if (FlsGetValue(slot) == nullptr) FlsSetValue(slot, new Kept);
  static_cast<Kept*>(FlsGetValue(slot))->push_back(std::move(object));
}

DefaultFloatMode::DefaultFloatMode() : before_(_mm_getcsr()) { _mm_setcsr(kDefaultSseMode); }

DefaultFloatMode::~DefaultFloatMode() { _mm_setcsr(static_cast<unsigned>(before_)); }

void flush_subnormals() {
  constexpr unsigned kFlushResultsAndOperands = 0x8040;
  _mm_setcsr(_mm_getcsr() | kFlushResultsAndOperands);
}

// A function with a large frame touches every page from the recorded limit down to its own, and an exception
// is fatal outside the bounds.
StackBounds exchange_stack_bounds(StackBounds bounds) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"  // g++ 12 takes an offset in a segment for a null pointer
  auto* const thread = reinterpret_cast<NT_TIB*>(NtCurrentTeb());
#pragma GCC diagnostic pop
  return {std::exchange(thread->StackLimit, bounds.low), std::exchange(thread->StackBase, bounds.high)};
}

}  // namespace polykern::os
