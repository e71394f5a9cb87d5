// What discovery would say of GPUs that are not here.
#pragma once

#include <polykern/device_info.hpp>

#include "runtime/core/sizes.hpp"

namespace polykern::test {

inline DeviceInfo amd_gpu(const std::string& architecture, unsigned wave_width) {
  return {.id = "opencl:0",
          .name = architecture,
          .backend = Backend::opencl,
          .type = DeviceType::gpu,
          .vendor = "Advanced Micro Devices, Inc.",
          .architecture = architecture,
          .warp_width = wave_width,
          .local_memory_bytes = 64 * core::kKiB,
          .max_group_size = 1024,
          .f64 = true};
}

inline DeviceInfo intel_gpu(const std::string& architecture) {
  const bool is_hpc = architecture == "xe-hpc";
  const bool is_gen8_or_9 = architecture == "gen8" || architecture == "gen9";
  return {.id = "opencl:0",
          .name = "Intel(R) Graphics",
          .backend = Backend::opencl,
          .type = DeviceType::gpu,
          .vendor = "Intel(R) Corporation",
          .architecture = architecture,
          .warp_width = is_hpc ? 16U : 8U,
          .local_memory_bytes = (is_hpc ? 128 : 64) * core::kKiB,
          .max_group_size = architecture.starts_with("xe") ? 1024U : 256U,
          .f64 = is_hpc || is_gen8_or_9};
}

/// `shared_kib` is the most that CUDA lets a block have. OpenCL always reports 48.
inline DeviceInfo nvidia_gpu(int architecture, Backend backend, std::size_t shared_kib,
                             const std::string& name = "NVIDIA GeForce RTX") {
  return {.id = std::string(name_of(backend)) + ":0",
          .name = name,
          .backend = backend,
          .type = DeviceType::gpu,
          .vendor = "NVIDIA Corporation",
          .architecture = "sm_" + std::to_string(architecture),
          .warp_width = 32,
          .local_memory_bytes = (backend == Backend::cuda ? shared_kib : 48) * core::kKiB,
          .max_group_size = 1024,
          .f64 = true};
}

}  // namespace polykern::test
