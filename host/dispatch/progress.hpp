#pragma once

#include <functional>
#include <polykern/call.hpp>

namespace polykern::dispatch {

/// Calls `work` with the caller's options. What their `progress` throws ends the work and comes out here, and
/// on its way cannot be taken for the failure of a variant or a device. `progress` is not called again.
void with_guarded_progress(const CallOptions& options, const std::function<void(const CallOptions&)>& work);

}  // namespace polykern::dispatch
