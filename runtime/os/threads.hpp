#pragma once

#include <cfenv>
#include <cstddef>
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
  femode_t before_;
};

/// Makes this thread take subnormal numbers for zero, where it can, until the DefaultFloatMode around it
/// ends.
void flush_subnormals();

}  // namespace polykern::os
