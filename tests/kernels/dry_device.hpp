#pragma once

#include <functional>
#include <polykern/device.hpp>
#include <set>

#include "runtime/core/driver.hpp"

namespace polykern::test {

using Compile = std::function<void(const core::BuildRequest&)>;

/// A make-believe device whose launches do nothing. Each kernel reaches `compile` with the very macros that
/// it would get on the real one.
Device dry_device(DeviceInfo info, Compile compile);

enum class Coverage {
  defaults,       ///< What the device chooses. The test fails if that falls back.
  every_variant,  ///< Each variant forced in turn too.
  every_shape,    ///< The defaults and the portable variants, at the rarer shapes and types too.
};

/// Runs every workload on a dry device. Returns the paths of the kernels built.
std::set<std::string> build_every_kernel(const DeviceInfo& info, Coverage coverage, const Compile& compile);

/// The same for a GPU, with the kernels that measure its peaks. The test fails unless `spills_of` returns
/// nothing for each program, except those for CPUs.
std::set<std::string> build_without_spills(
    const DeviceInfo& gpu, Coverage coverage,
    const std::function<std::string(const core::BuildRequest&)>& spills_of);

/// Checks that every OpenCL file is among these, unless it is for CPUs or for NVIDIA alone.
void check_has_every_portable_kernel(const std::set<std::string>& built,
                                     const std::set<std::string>& excused = {});

}  // namespace polykern::test
