#pragma once

#include <functional>
#include <polykern/device.hpp>
#include <set>

#include "runtime/core/driver.hpp"

namespace polykern::test {

/// Runs every workload on a make-believe device whose launches do nothing, so that each kernel reaches
/// `compile` with the very macros that it would get on the real one. With `every_variant`, each is forced in
/// turn; otherwise only the defaults run. Returns the paths of the kernels built.
std::set<std::string> build_every_kernel(DeviceInfo info, bool every_variant,
                                         const std::function<void(const core::BuildRequest&)>& compile);

}  // namespace polykern::test
