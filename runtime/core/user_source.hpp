#pragma once

#include <filesystem>

#include "runtime/core/driver.hpp"
#include "runtime/source/includes.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::core {

/// A user's source, with its includes found on disk and expanded.
BuildRequest request_for(const source::File& file, BuildOptions options);
/// The same from a file, whose extension may say that it is CUDA.
BuildRequest request_for_file(const std::filesystem::path& path, BuildOptions options);

/// The request's macros, and those that the device's compiler adds.
source::Defines defines_seen_by(const BuildRequest& request, const DeviceInfo& device);

/// The signatures of its kernels and of the templates it instantiates, as that device's compiler will see
/// them.
std::vector<source::KernelSignature> signatures_of(const BuildRequest& request, const DeviceInfo& device);

}  // namespace polykern::core
