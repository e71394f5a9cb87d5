#pragma once

#include <cstdint>
#include <memory>

namespace polykern::core {

class Signal;

/// A place in a device's compute queue. Most launches make no driver event, which would double their cost:
/// waiting for one of those drains the queue.
struct Position {
  std::uint64_t ticket = 0;  ///< 0 is before everything.
  std::shared_ptr<Signal> signal;
};

}  // namespace polykern::core
