#pragma once

#include <chrono>

namespace polykern::core {

/// Seconds on the host's steady clock.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class Action>
double seconds_of(Action&& action) {
  const double start = now();
  action();
  return now() - start;
}

}  // namespace polykern::core
