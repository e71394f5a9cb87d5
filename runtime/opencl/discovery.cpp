#include "runtime/opencl/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/emulators.hpp"
#include "runtime/core/log.hpp"
#include "runtime/opencl/driver.hpp"
#include "runtime/opencl/registry.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"
#include "runtime/os/system.hpp"

namespace polykern::opencl {
namespace {

// Queries from extensions, which older headers lack.
constexpr cl_device_info kUuid = 0x106A;
constexpr cl_device_info kPciBusInfo = 0x410F;
constexpr cl_device_info kNvidiaPciBus = 0x4008;
constexpr cl_device_info kNvidiaPciSlot = 0x4009;
constexpr cl_device_info kNvidiaPciDomain = 0x400A;
constexpr cl_device_info kAmdTopology = 0x4037;
constexpr cl_device_info kAmdWavefrontWidth = 0x4043;
constexpr cl_device_info kAmdMaxGroupSize = 0x4031;

DeviceType type_of(cl_device_id device) {
  switch (ask<cl_device_type>(device, CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT) {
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

void describe_hardware(cl_device_id device, DeviceInfo& info) {
  if (info.type == DeviceType::cpu) info.architecture = fmt::format("simd{}", 8 * info.vector_bytes);
  if (info.has_extension("cl_nv_device_attribute_query")) {
    info.architecture = fmt::format("sm_{}{}", ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                                    ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    info.warp_width = ask<cl_uint>(device, CL_DEVICE_WARP_SIZE_NV);
    info.pci_address =
        pci_address(ask<cl_uint>(device, kNvidiaPciDomain), ask<cl_uint>(device, kNvidiaPciBus),
                    ask<cl_uint>(device, kNvidiaPciSlot), 0);
  }
  if (info.has_extension("cl_amd_device_attribute_query") && info.type == DeviceType::gpu) {
    info.architecture = info.name.substr(0, info.name.find(':'));
    info.warp_width = ask<cl_uint>(device, kAmdWavefrontWidth);
    // The standard query gives the preferred size. A kernel that declares a larger one may have it.
    info.max_group_size = std::max(info.max_group_size, ask<std::size_t>(device, kAmdMaxGroupSize));
    const auto topology = ask<std::array<cl_uchar, 24>>(device, kAmdTopology);
    if (topology[0] == 1) info.pci_address = pci_address(0, topology[21], topology[22], topology[23]);
  }
  if (info.has_extension("cl_khr_pci_bus_info")) {
    const auto place = ask<std::array<cl_uint, 4>>(device, kPciBusInfo);
    info.pci_address = pci_address(place[0], place[1], place[2], place[3]);
  }
  if (info.has_extension("cl_khr_device_uuid"))
    info.uuid = core::uuid_text(ask<std::array<cl_uchar, 16>>(device, kUuid).data());
}

// Asks for the count and then the list. Some drivers leave the count unwritten when they have nothing.
template <class Id, class List>
cl_int list_ids(std::vector<Id>& ids, List list) {
  cl_uint count = 0;
  cl_int code = list(0, nullptr, &count);
  if (code != CL_SUCCESS || count == 0) return code;
  ids.resize(count);
  if ((code = list(count, ids.data(), nullptr)) != CL_SUCCESS) ids.clear();
  return code;
}

// Without a folder for its kernels, PoCL lists no device, and says nothing.
std::optional<Problem> problem_with_pocl_cache() {
  std::filesystem::path folder = os::environment("POCL_CACHE_DIR");
  if (folder.empty()) folder = os::cache_folder().parent_path() / "pocl" / "kcache";
  if (folder == "pocl/kcache" || os::is_writable_folder(folder)) return std::nullopt;
  return Problem{
      fmt::format("PoCL has no device, because it cannot write to its cache folder {}", folder.string()),
      "export POCL_CACHE_DIR=/a/folder/you/can/write"};
}

void add_devices(cl_platform_id platform, core::Discovery& found) {
  const auto name = query<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  core::log(LogLevel::debug, "listing the devices of the OpenCL platform {}", name);
  std::vector<cl_device_id> devices;
  const cl_int code = list_ids(devices, [&](cl_uint room, cl_device_id* ids, cl_uint* count) {
    return api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, ids, count);
  });
  const auto cache_problem =
      devices.empty() && core::is_pocl({.platform = name}) ? problem_with_pocl_cache() : std::nullopt;
  if (cache_problem) {
    found.problems.push_back(*cache_problem);
  } else if (code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND) {
    found.problems.push_back(
        {fmt::format("the OpenCL platform {} cannot list its devices: {}", name, error_name(code)),
         "reinstall or remove that driver"});
  }
  for (cl_device_id device : devices) {
    DeviceInfo info = describe(device);
    info.id = fmt::format("opencl:{}", found.devices.size());
    found.devices.push_back({info, [device, info] { return std::make_unique<Driver>(device, info); }});
  }
}

}  // namespace

DeviceInfo describe(cl_device_id device) {
  const auto platform = ask<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  const auto single = ask<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  DeviceInfo info;
  info.name = ask<std::string>(device, CL_DEVICE_NAME);
  info.backend = Backend::opencl;
  info.type = type_of(device);
  info.vendor = ask<std::string>(device, CL_DEVICE_VENDOR);
  info.platform = query<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  if (core::is_oclgrind(info)) make_calls_take_turns();
  info.api_version = ask<std::string>(device, CL_DEVICE_VERSION);
  info.driver_version = ask<std::string>(device, CL_DRIVER_VERSION);
  info.extensions = core::words(ask<std::string>(device, CL_DEVICE_EXTENSIONS));
  info.compute_units = ask<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.clock_mhz = ask<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.vector_bytes = sizeof(float) * ask<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  info.memory_bytes = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_bytes = ask<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory_bytes = ask<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.constant_memory_bytes = ask<cl_ulong>(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  info.cache_bytes = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.alignment_bytes = ask<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;  // it answers in bits
  info.unified_memory = ask<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  info.max_group_size = ask<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto extents = ask<std::array<std::size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(extents.begin(), 3, info.max_group_extents.begin());
  info.f16 = info.has_extension("cl_khr_fp16");
  info.f64 = info.has_extension("cl_khr_fp64");
  info.f32_denormals = (single & CL_FP_DENORM) != 0;
  info.f32_exact_division = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  info.f32_fused_multiply_add = (single & CL_FP_FMA) != 0;
  info.images = ask<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != 0;
  describe_hardware(device, info);
  add_details(device, info);
  return info;
}

std::vector<std::string> empty_platforms() {
  std::vector<cl_platform_id> platforms;
  if (api().error.empty()) list_ids(platforms, api().clGetPlatformIDs);
  std::vector<std::string> names;
  for (cl_platform_id platform : platforms) {
    cl_uint count = 0;
    api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (count == 0) names.push_back(query<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME));
  }
  return names;
}

Loader loader() { return {api().path, api().error}; }

core::Discovery discover() {
  core::Discovery found;
  if (!api().error.empty()) {
    found.why_none = fmt::format(
        "no OpenCL loader works ({}); install one with `apt install ocl-icd-libopencl1`", api().error);
    return found;
  }
  core::log(LogLevel::debug, "listing OpenCL platforms through {}", api().path.string());
  std::vector<cl_platform_id> platforms;
  // The CUDA toolkit's loader cuts this list up where it lies, which would hide all but one driver from any
  // child.
  const std::string filenames = os::environment("OCL_ICD_FILENAMES");
  list_ids(platforms, api().clGetPlatformIDs);
  if (os::environment("OCL_ICD_FILENAMES") != filenames) os::set_variable("OCL_ICD_FILENAMES", filenames);
  for (cl_platform_id platform : platforms) add_devices(platform, found);
  os::note_driver_started();
  if (!found.problems.empty()) {
    found.why_none = fmt::format("{}; {}", found.problems[0].what, found.problems[0].fix);
  } else if (!platforms.empty()) {
    found.why_none = "no OpenCL platform has a device; `polykern doctor` may tell why";
  } else if (registrations().empty()) {
    found.why_none = "no OpenCL driver is installed; `apt install pocl-opencl-icd` gives one for the CPU";
  } else {
    found.why_none = "no OpenCL driver that is installed works; `polykern doctor` may tell why";
  }
  return found;
}

}  // namespace polykern::opencl
