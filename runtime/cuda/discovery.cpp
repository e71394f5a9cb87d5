#include "runtime/cuda/discovery.hpp"

#include <fmt/core.h>

#include <array>

#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/mapping/mapping.hpp"
#include "runtime/cuda/nvrtc.hpp"

namespace polykern::cuda {
namespace {

DeviceInfo describe(CUdevice device) {
  const auto ask = [device](CUdevice_attribute attribute) {
    int value = 0;
    api().cuDeviceGetAttribute(&value, attribute, device);
    return static_cast<unsigned>(value);
  };
  std::array<char, 256> name{};
  api().cuDeviceGetName(name.data(), name.size(), device);
  CUuuid uuid{};
  api().cuDeviceGetUuid(&uuid, device);
  std::size_t memory = 0;
  api().cuDeviceTotalMem(&memory, device);

  DeviceInfo info;
  info.name = core::driver_text({name.data(), name.size()});
  info.backend = Backend::cuda;
  info.type = DeviceType::gpu;
  info.vendor = "NVIDIA Corporation";
  info.platform = "NVIDIA CUDA";
  info.driver_version = driver_version();
  info.api_version = "CUDA " + info.driver_version;
  info.architecture = fmt::format("sm_{}{}", ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                  ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  info.uuid = core::uuid_text(reinterpret_cast<const unsigned char*>(uuid.bytes));
  info.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.0", ask(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                                 ask(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID), ask(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
  info.compute_units = ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info.clock_mhz = ask(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info.warp_width = ask(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  info.vector_bytes = sizeof(float);
  info.memory_bytes = info.max_allocation_bytes = memory;
  info.local_memory_bytes = std::max(ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                                     ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  info.constant_memory_bytes = ask(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
  info.cache_bytes = ask(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info.alignment_bytes = 256;
  info.max_group_size = ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info.max_group_extents = {ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                            ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                            ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
  info.max_groups = {ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                     ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
  info.f16 = info.f64 = info.f32_denormals = info.f32_exact_division = info.f32_fused_multiply_add = true;
  info.extensions = mapped_extensions();
  return info;
}

}  // namespace

core::Discovery discover() {
  core::Discovery found;
  const auto give_up = [&](std::string what, std::string fix) {
    found.why_none = fmt::format("{}; {}", what, fix);
    found.problems.push_back({std::move(what), std::move(fix)});
    return found;
  };
  if (!api().installed) return {.why_none = fmt::format("no NVIDIA driver is installed ({})", api().error)};
  if (!api().error.empty())
    return give_up("the CUDA driver is too old: " + api().error, "upgrade the NVIDIA driver");

  core::log(LogLevel::debug, "listing CUDA devices");
  const CUresult started = api().cuInit(0);
  os::note_driver_started();
  found.why_none = "the CUDA driver sees no GPU";
  if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) return found;
  if (started != CUDA_SUCCESS) {
    return give_up("the CUDA driver does not start: " + error_name(started),
                   "check `nvidia-smi`, and reboot if the driver was just upgraded");
  }
  int count = 0;
  api().cuDeviceGetCount(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    if (api().cuDeviceGet(&device, ordinal) != CUDA_SUCCESS) continue;
    DeviceInfo info = describe(device);
    info.id = fmt::format("cuda:{}", ordinal);
    found.devices.push_back({info, [device, info] { return std::make_unique<Driver>(device, info); }});
  }
  return found;
}

}  // namespace polykern::cuda
