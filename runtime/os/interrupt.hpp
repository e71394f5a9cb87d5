#pragma once

#include <functional>

namespace polykern::os {

/// Calls `handler` on a thread of its own at the first SIGINT, SIGTERM or SIGHUP. Call it before any other
/// thread starts.
///
/// The signal is blocked and waited for, rather than handled, because drivers replace signal handlers.
/// Writing to a closed pipe or past a file size limit becomes an ordinary error too.
void on_interrupt(std::function<void()> handler);

/// Ends the process without the exit handlers, which might wait for a driver. Its scratch folders go.
[[noreturn]] void exit_now(int status);

}  // namespace polykern::os
