#pragma once

namespace polykern::os {

/// Call after a driver has started or opened a device, to register the fork and exit handlers.
void note_driver_started();

/// True in a child forked after a driver started. The driver's threads do not exist there.
bool forked_after_driver_started();

/// The same for OpenMP's threads. Call it before they start.
void note_threads_started();
bool forked_after_threads_started();

/// False once the process is exiting, or in a child forked after a driver started. A driver may then be gone,
/// so handles are leaked.
bool drivers_usable();

}  // namespace polykern::os
