#pragma once

#include <polykern/device_info.hpp>

#include "runtime/core/driver.hpp"
#include "runtime/core/embedded.hpp"
#include "runtime/source/preprocess.hpp"

namespace polykern::dispatch {

/// The kernels, and each workload's variants.json and tuned.json.
std::span<const core::EmbeddedFile> workload_files();
std::string_view embedded_text(std::string_view path);

/// Whether a device builds kernels_cuda/STEM.cu rather than kernels_cl/STEM.cl.
bool builds_native_cuda(const DeviceInfo& device, std::string_view stem);

/// 90 for sm_90; 0 for another vendor's device.
int nvidia_architecture(const DeviceInfo& device);
/// The width of the vectors in kernels shaped for a CPU: 16, 32 or 64.
std::size_t cpu_vector_bytes(const DeviceInfo& device);

/// The macros that every built-in kernel gets: its type as T, and facts of the device. See
/// kernels_cl/common/types.h.
source::Defines standard_defines(const DeviceInfo& device, DType type);

/// A built-in kernel, ready to compile. `#include "common/types.h"` starts from kernels_cl, then
/// kernels_cuda.
core::BuildRequest builtin_request(const DeviceInfo& device, std::string_view stem, source::Defines defines);

}  // namespace polykern::dispatch
