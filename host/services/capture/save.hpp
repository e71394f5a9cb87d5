#pragma once

#include <polykern/capture.hpp>

#include "host/services/capture/staging.hpp"

namespace polykern::services {

/// Turns a launch that the recorder staged into a new folder of the documented form. Throws Error with the
/// reason if it could not be replayed, and may then leave some files.
Capture::Saved save_launch(const recording::SeenLaunch& launch, const std::filesystem::path& staged,
                           const std::filesystem::path& folder);

}  // namespace polykern::services
