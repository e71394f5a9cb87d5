#pragma once

#include <filesystem>
#include <polykern/results.hpp>
#include <polykern/settings.hpp>

namespace polykern::workloads::zoom {

/// The settings for a location of Kalles Fraktaler (`.kfr`) or Fraktaler 3 (`.toml`). Those fix the view's
/// height, so the span depends on any `size` in `given`. What would look different there is noticed.
Settings read_location(const std::filesystem::path& path, const Settings& given, const Monitor& monitor);

}  // namespace polykern::workloads::zoom
