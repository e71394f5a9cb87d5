#pragma once

namespace polykern::os {

/// Call after a driver has started or opened a device, so that the two answers below come in time.
void note_driver_started();

/// True in a child forked after a driver started. The driver's threads did not come along.
bool forked_after_driver_started();

/// False once the process is exiting, or in such a child. A driver may then be gone, so handles are left be.
bool drivers_usable();

}  // namespace polykern::os
