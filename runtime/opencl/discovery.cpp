#include "runtime/opencl/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/emulators.hpp"
#include "runtime/core/log.hpp"
#include "runtime/opencl/driver.hpp"
#include "runtime/opencl/gpu_families.hpp"
#include "runtime/opencl/registry.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"
#include "runtime/os/system.hpp"

namespace polykern::opencl {
namespace {

// NVIDIA's queries that Khronos's headers lack.
constexpr cl_device_info kNvidiaPciBus = 0x4008;
constexpr cl_device_info kNvidiaPciSlot = 0x4009;
constexpr cl_device_info kNvidiaPciDomain = 0x400A;
// Intel's, which older headers lack.
constexpr cl_device_info kIntelSubGroupSizes = 0x4108;
constexpr cl_device_info kIntelIpVersion = 0x4250;

DeviceType type_of(const cl::Device& device) {
  switch (query<CL_DEVICE_TYPE>(device) & ~CL_DEVICE_TYPE_DEFAULT) {
    case CL_DEVICE_TYPE_CPU:
      return DeviceType::cpu;
    case CL_DEVICE_TYPE_GPU:
      return DeviceType::gpu;
    case CL_DEVICE_TYPE_ACCELERATOR:
      return DeviceType::accelerator;
    default:
      return DeviceType::other;  // a simulator claims every type at once
  }
}

std::string pci_address(unsigned domain, unsigned bus, unsigned slot, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
}

void describe_hardware(const cl::Device& device, DeviceInfo& info) {
  if (info.type == DeviceType::cpu) info.architecture = fmt::format("simd{}", 8 * info.vector_bytes);
  if (info.has_extension("cl_nv_device_attribute_query")) {
    info.architecture = fmt::format("sm_{}{}", query<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(device),
                                    query<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>(device));
    info.warp_width = query<CL_DEVICE_WARP_SIZE_NV>(device);
    info.pci_address =
        pci_address(query<cl_uint>(device, kNvidiaPciDomain), query<cl_uint>(device, kNvidiaPciBus),
                    query<cl_uint>(device, kNvidiaPciSlot), 0);
  }
  if (info.type == DeviceType::gpu && info.vendor == "AMD") info.architecture = amd_architecture(info.name);
  if (info.has_extension("cl_amd_device_attribute_query") && info.type == DeviceType::gpu) {
    info.architecture = info.name.substr(0, info.name.find(':'));
    info.warp_width = query<CL_DEVICE_WAVEFRONT_WIDTH_AMD>(device);
    // The standard query gives the preferred size. reqd_work_group_size allows up to this one.
    info.max_group_size =
        std::max(info.max_group_size, query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD));
    const auto topology = query<std::array<cl_uchar, 24>>(device, CL_DEVICE_TOPOLOGY_AMD);
    if (topology[0] == 1) info.pci_address = pci_address(0, topology[21], topology[22], topology[23]);
  }
  if (info.has_extension("cl_intel_device_attribute_query") && info.type == DeviceType::gpu)
    info.architecture = intel_architecture(query<cl_uint>(device, kIntelIpVersion));
  if (info.has_extension("cl_intel_required_subgroup_size") && info.type == DeviceType::gpu &&
      info.warp_width == 0) {
    const auto widths = query<std::vector<std::size_t>>(device, kIntelSubGroupSizes);
    if (!widths.empty()) info.warp_width = static_cast<unsigned>(std::ranges::min(widths));
  }
  if (info.has_extension("cl_khr_pci_bus_info")) {
    const auto place = query<std::array<cl_uint, 4>>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
    info.pci_address = pci_address(place[0], place[1], place[2], place[3]);
  }
  if (info.has_extension("cl_khr_device_uuid"))
    info.uuid = core::uuid_text(query<std::array<cl_uchar, 16>>(device, CL_DEVICE_UUID_KHR).data());
}

std::vector<cl::Platform> all_platforms() {
  std::vector<cl::Platform> platforms;
  if (loader().error.empty()) cl::Platform::get(&platforms);
  // polykern's own driver would only show `cuda:N`, `openmp` and `serial` again.
  std::erase_if(platforms,
                [](const cl::Platform& platform) { return query<CL_PLATFORM_NAME>(platform) == "polykern"; });
  return platforms;
}

// Without a folder for its kernels, PoCL lists no device, and gives no reason.
std::optional<Problem> problem_with_pocl_cache() {
  std::filesystem::path folder = os::environment("POCL_CACHE_DIR");
  if (folder.empty()) folder = os::cache_folder().parent_path() / "pocl" / "kcache";
  if (folder == "pocl/kcache" || os::is_writable_folder(folder)) return std::nullopt;
  return Problem{
      fmt::format("PoCL has no device, because it cannot write to its cache folder {}", folder.string()),
      os::advice::set_variable("POCL_CACHE_DIR", os::advice::kFolderOfYours)};
}

void add_devices(const cl::Platform& platform, core::Discovery& found) {
  const auto name = query<CL_PLATFORM_NAME>(platform);
  core::log(LogLevel::debug, "listing the devices of the OpenCL platform {}", name);
  std::vector<cl::Device> devices;
  const cl_int code = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  const auto cache_problem =
      devices.empty() && core::is_pocl({.platform = name}) ? problem_with_pocl_cache() : std::nullopt;
  if (cache_problem) {
    found.problems.push_back(*cache_problem);
  } else if (code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND) {
    found.problems.push_back(
        {fmt::format("the OpenCL platform {} cannot list its devices: {}", name, error_name(code)),
         "reinstall or remove that driver"});
  }
  for (const cl::Device& device : devices) {
    DeviceInfo info = describe(device);
    info.id = fmt::format("opencl:{}", found.devices.size());
    found.devices.push_back({info, [device, info] { return std::make_unique<Driver>(device, info); }});
  }
}

}  // namespace

DeviceInfo describe(const cl::Device& device) {
  const auto single = query<CL_DEVICE_SINGLE_FP_CONFIG>(device);
  DeviceInfo info;
  info.name = query<CL_DEVICE_NAME>(device);
  info.backend = Backend::opencl;
  info.type = type_of(device);
  info.vendor = query<CL_DEVICE_VENDOR>(device);
  info.platform = query<CL_PLATFORM_NAME>(platform_of(device));
  if (core::is_oclgrind(info)) serialize_calls();
  info.api_version = query<CL_DEVICE_VERSION>(device);
  info.driver_version = query<CL_DRIVER_VERSION>(device);
  info.extensions = core::words(query<CL_DEVICE_EXTENSIONS>(device));
  info.compute_units = query<CL_DEVICE_MAX_COMPUTE_UNITS>(device);
  info.clock_mhz = query<CL_DEVICE_MAX_CLOCK_FREQUENCY>(device);
  info.vector_bytes = sizeof(float) * query<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(device);
  info.memory_bytes = query<CL_DEVICE_GLOBAL_MEM_SIZE>(device);
  info.max_allocation_bytes = query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device);
  info.local_memory_bytes = query<CL_DEVICE_LOCAL_MEM_SIZE>(device);
  info.constant_memory_bytes = query<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(device);
  info.cache_bytes = query<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(device);
  info.alignment_bytes = query<CL_DEVICE_MEM_BASE_ADDR_ALIGN>(device) / 8;  // reported in bits
  info.unified_memory = query<CL_DEVICE_HOST_UNIFIED_MEMORY>(device) != 0;
  info.max_group_size = query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device);
  device.getInfo(CL_DEVICE_MAX_WORK_ITEM_SIZES, &info.max_group_extents);
  info.f16 = info.has_extension("cl_khr_fp16");
  info.f64 = info.has_extension("cl_khr_fp64");
  info.f32_denormals = (single & CL_FP_DENORM) != 0;
  info.f32_exact_division = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  info.f32_fused_multiply_add = (single & CL_FP_FMA) != 0;
  info.images = query<CL_DEVICE_IMAGE_SUPPORT>(device) != 0;
  describe_hardware(device, info);
  add_details(device, info);
  return info;
}

std::vector<std::string> empty_platforms() {
  std::vector<std::string> names;
  for (const cl::Platform& platform : all_platforms()) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (devices.empty()) names.push_back(query<CL_PLATFORM_NAME>(platform));
  }
  return names;
}

core::Discovery discover() {
  core::Discovery found;
  if (!loader().error.empty()) {
    found.why_none = fmt::format("no OpenCL loader works ({}); to get one: {}", loader().error,
                                 os::advice::kInstallLoader);
    return found;
  }
  core::log(LogLevel::debug, "listing OpenCL platforms through {}", loader().file.string());
  // The CUDA toolkit's loader splits this variable in place, which hides all but one driver from a child.
  const std::string filenames = os::environment("OCL_ICD_FILENAMES");
  const std::vector<cl::Platform> platforms = all_platforms();
  if (os::environment("OCL_ICD_FILENAMES") != filenames) os::set_variable("OCL_ICD_FILENAMES", filenames);
  for (const cl::Platform& platform : platforms) add_devices(platform, found);
  os::note_driver_started();
  if (!found.problems.empty()) {
    found.why_none = fmt::format("{}; {}", found.problems[0].what, found.problems[0].fix);
  } else if (!platforms.empty()) {
    found.why_none = "no OpenCL platform has a device; `polykern doctor` may tell why";
  } else if (registrations().empty()) {
    found.why_none = fmt::format("no OpenCL driver is installed; {}", os::advice::kInstallCpuDriver);
  } else {
    found.why_none = "no OpenCL driver that is installed works; `polykern doctor` may tell why";
  }
  return found;
}

}  // namespace polykern::opencl
