#include "runtime/cuda/discovery.hpp"

#include <fmt/core.h>

#include <array>
#include <polykern/error.hpp>

#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/nvrtc_library.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/library.hpp"
#include "runtime/translate/translate.hpp"

namespace polykern::cuda {
namespace {

using Detail = std::pair<const char*, CUdevice_attribute>;
constexpr Detail kNumbers[] = {
    {"registers_per_group", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
    {"registers_per_unit", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
    {"items_per_unit", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
    {"groups_per_unit", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
    {"static_local_memory_bytes", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
    {"local_memory_per_unit_bytes", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
    {"memory_clock_khz", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
    {"memory_bus_bits", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
    {"copy_engines", CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT},
    {"texture2d_max_width", CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH},
    {"texture2d_max_height", CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT},
    {"texture3d_max_depth", CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH},
    {"f32_to_f64_speed_ratio", CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO}};
constexpr Detail kFlags[] = {{"watchdog", CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT},
                             {"ecc", CU_DEVICE_ATTRIBUTE_ECC_ENABLED},
                             {"integrated", CU_DEVICE_ATTRIBUTE_INTEGRATED},
                             {"concurrent_kernels", CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS},
                             {"managed_memory", CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY},
                             {"cooperative_launch", CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH}};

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
  info.driver_version = version_text(driver_version());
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
  info.images = info.f16 = info.f64 = info.f32_denormals = info.f32_exact_division =
      info.f32_fused_multiply_add = true;
  info.extensions = translate::extensions();
  info.details.emplace_back("compute_capability",
                            fmt::format("{}.{}", ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                        ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)));
  for (const auto& [detail, attribute] : kNumbers)
    info.details.emplace_back(detail, std::to_string(ask(attribute)));
  for (const auto& [detail, attribute] : kFlags)
    info.details.emplace_back(detail, ask(attribute) != 0 ? "yes" : "no");
  return info;
}

}  // namespace

std::filesystem::path driver_file() { return os::library_exists(driver_library()) ? driver_library() : ""; }

std::vector<Problem> check_compiler(const std::vector<DeviceInfo>& devices,
                                    std::vector<std::string>& remarks) {
  if (devices.empty()) return {};
  if (!nvrtc_error().empty()) {
    return {{"CUDA devices cannot build kernels without NVRTC: " + nvrtc_error(),
             "install NVIDIA's toolkit (its package cuda-nvrtc is enough), or " +
                 os::advice::set_variable("POLYKERN_NVRTC_LIBRARY", os::advice::kPathToNvrtc)}};
  }
  const std::string driver = version_text(driver_version());
  std::vector<Problem> problems;
  for (const DeviceInfo& device : devices) {
    try {
      const Toolchain toolchain = toolchain_for({device.architecture, driver_version()});
      const std::string compiler = version_text(toolchain.nvrtc->version);
      remarks.push_back(
          fmt::format("{} uses NVRTC {}, and the driver is for CUDA {}", device.id, compiler, driver));
      if (toolchain.suits_driver) continue;
      problems.push_back({fmt::format("NVRTC {} is newer than the driver, which is for CUDA {} and cannot "
                                      "load what it builds for {}",
                                      compiler, driver, device.id),
                          fmt::format("upgrade the NVIDIA driver, or install NVRTC {} too", driver)});
    } catch (const UnsupportedError&) {
      // Reported when the device is used.
    }
  }
  return problems;
}

core::Discovery discover() {
  core::Discovery found;
  const auto give_up = [&](std::string what, std::string fix) {
    found.why_none = fmt::format("{}; {}", what, fix);
    found.problems.push_back({std::move(what), std::move(fix)});
    return found;
  };
  if (api().path.empty()) return {.why_none = fmt::format("no NVIDIA driver is installed ({})", api().error)};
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
