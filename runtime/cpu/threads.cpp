#include "runtime/cpu/threads.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <polykern/error.hpp>
#include <utility>

#include "runtime/os/advice.hpp"
#include "runtime/os/lifetime.hpp"
#include "runtime/os/system.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::cpu {
namespace {

thread_local const Threads* innermost = nullptr;
// OpenMP keeps a pool for each thread that starts regions.
thread_local unsigned pool_size = 1;

// Why the pool cannot grow to `count`; empty if it can.
std::string refusal_of(unsigned count) {
  std::string setting;
  std::size_t stack_bytes = 0;
  for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
    const std::string value = os::environment(name);
    if (stack_bytes == 0 && (stack_bytes = stack_bytes_from(value)) != 0)
      setting = fmt::format(" with {}={}", name, value);
  }
  const std::string refusal = os::try_threads(count - pool_size, stack_bytes);
  return refusal.empty() ? "" : fmt::format("cannot start {} threads{}: {}", count, setting, refusal);
}

}  // namespace

Threads::Threads(unsigned count, std::string_view device)
    : count_(std::max(count, 1U)), device_(device), outer_(std::exchange(innermost, this)) {}

Threads::~Threads() { innermost = outer_; }

unsigned Threads::count() {
  return innermost != nullptr ? innermost->count_ : static_cast<unsigned>(omp_get_max_threads());
}

Threads::Grant Threads::obtain(unsigned most) {
  if (os::forked_after_threads_started() || omp_get_active_level() >= omp_get_max_active_levels())
    return {1, false};
  const unsigned wanted = std::min({count(), most, static_cast<unsigned>(omp_get_thread_limit())});
  if (wanted <= pool_size) return {wanted, false};
  if (const std::string refusal = refusal_of(wanted); !refusal.empty()) {
    if (innermost == nullptr || innermost->device_.empty()) return {1, false};
    throw DeviceError(fmt::format(
        "{} {}. Ask for fewer (`threads`, OMP_NUM_THREADS) or for smaller stacks (OMP_STACKSIZE), or {}",
        innermost->device_, refusal, os::advice::kAllowMoreThreads));
  }
  os::note_threads_started();
  pool_size = wanted;
  return {wanted, true};
}

std::size_t stack_bytes_from(std::string_view setting) {
  std::string text;
  for (const unsigned char letter : setting) {
    if (std::isspace(letter) == 0 && letter != '+') text += static_cast<char>(std::toupper(letter));
  }
  std::size_t number = 0;
  const std::string_view unit = std::from_chars(text.c_str(), text.c_str() + text.size(), number).ptr;
  const std::size_t power = unit.empty() ? 1 : std::string_view("BKMG").find(unit);
  if (unit.size() > 1 || power == std::string_view::npos) return 0;
  return number > std::numeric_limits<std::size_t>::max() >> 10 * power ? 0 : number << 10 * power;
}

}  // namespace polykern::cpu
