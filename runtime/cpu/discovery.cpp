#include "runtime/cpu/discovery.hpp"

#include <fmt/core.h>

#include "runtime/core/sizes.hpp"
#include "runtime/cpu/driver.hpp"
#include "runtime/cpu/target/abi.h"
#include "runtime/cpu/threads.hpp"
#include "runtime/cpu/vectors.hpp"
#include "runtime/os/pages.hpp"
#include "runtime/os/system.hpp"
#include "runtime/translate/translate.hpp"

namespace polykern::cpu {

namespace {

core::Discovery only(const DeviceInfo& info) {
  return {.devices = {{info, [info] { return std::make_unique<Driver>(info); }}}};
}

}  // namespace

core::Discovery discover_serial() {
  const os::Processor processor = os::processor();
  DeviceInfo serial;
  serial.id = "serial";
  serial.name = processor.name;
  serial.vendor = processor.vendor;
  serial.platform = "C++ reference";
  serial.compute_units = 1;
  serial.clock_mhz = processor.clock_mhz;
  serial.vector_bytes = sizeof(float);
  serial.memory_bytes = serial.max_allocation_bytes = os::total_memory();
  serial.cache_bytes = processor.cache_bytes;
  serial.unified_memory = serial.images = serial.f16 = serial.f64 = serial.f32_denormals =
      serial.f32_exact_division = serial.f32_fused_multiply_add = true;
  serial.local_memory_bytes = core::kMiB;
  serial.constant_memory_bytes = serial.memory_bytes;
  serial.alignment_bytes = kAlignment;
  serial.max_group_size = abi::kLargestGroup;
  serial.max_group_extents.fill(abi::kLargestGroup);
  serial.warp_width = abi::kSubGroupSize;
  serial.extensions = translate::extensions();
  return only(serial);
}

core::Discovery discover_openmp(unsigned threads) {
  const Vectors vectors = best_vectors();
  DeviceInfo openmp = discover_serial().devices.front().info;
  openmp.id = "openmp";
  openmp.backend = Backend::openmp;
  openmp.platform = fmt::format("OpenMP and Highway ({})", vectors.target);
  openmp.api_version = fmt::format("OpenMP {}", _OPENMP);
  openmp.compute_units = threads != 0 ? threads : Threads::count();
  openmp.vector_bytes = vectors.bytes;
  openmp.architecture = fmt::format("simd{}", 8 * vectors.bytes);
  return only(openmp);
}

}  // namespace polykern::cpu
