#pragma once

#include <span>

#include "runtime/core/probe.hpp"

namespace polykern {

/// Everything that the rest of the runtime knows about one back end.
struct BackendTraits {
  std::string_view name;  ///< Its selector, and the start of its devices' ids.
  Capabilities capabilities;
  int tier;  ///< `auto` prefers a higher one. An accelerator adds 1 to it, and a discrete GPU 2.
  core::Discovery (*discover)(const RuntimeOptions&);
  /// Tries its drivers in a worker process before this one loads them. Null if it has none.
  core::Screening (*screen)(const core::Prober&) = nullptr;
};

/// In the order of `Backend`, which is the order in which devices are listed and ties are broken.
std::span<const BackendTraits> backends();

/// Whether `auto` would take the first before the second.
bool preferred(const DeviceInfo& first, const DeviceInfo& second);

}  // namespace polykern
