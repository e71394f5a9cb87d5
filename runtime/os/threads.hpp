#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace polykern::os {

/// Starts `count` more threads, all alive at once, and ends them. Returns why the system refused; empty if it
/// did not. `stack_bytes` is 0 for the usual size.
std::string try_threads(unsigned count, std::size_t stack_bytes);

/// Within its scope, this thread rounds to nearest, keeps subnormal numbers and traps nothing, whatever the
/// application or a library has set.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode();

 private:
  std::uint64_t before_ = 0;  // the control registers
};

/// Makes this thread take subnormal numbers for zero, where it can, until the DefaultFloatMode around it
/// ends.
void flush_subnormals();

struct StackBounds {
  void* low;
  void* high;
};
/// Tells the system that this thread is about to run on stacks between these, and returns the bounds to
/// restore.
StackBounds exchange_stack_bounds(StackBounds bounds);

}  // namespace polykern::os
