#include "platform.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <polykern/error.hpp>
#include <polykern/settings.hpp>

#include "answer.hpp"

namespace polykern::icd {
namespace {

struct Platform : Object<Platform, cl_platform_id, CL_INVALID_PLATFORM> {};

Settings settings_from_environment() {
  Settings settings;
  for (const char* name :
       {"POLYKERN_ICD_DEVICE", "POLYKERN_ICD_THREADS", "POLYKERN_ICD_MEMORY_LIMIT", "POLYKERN_ICD_AS_GPU"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != 0) settings.set(name, {value});
  }
  return settings;
}

// Each is named in full. Any other selector would start the OpenCL loader, which is the caller here.
std::vector<pk::Device> discover_devices(const Settings& settings) {
  const Runtime runtime(
      {.threads = static_cast<unsigned>(settings.count("POLYKERN_ICD_THREADS", 0, 0, UINT16_MAX)),
       .memory_limit = settings.bytes("POLYKERN_ICD_MEMORY_LIMIT")});
  if (const std::string chosen = settings.word("POLYKERN_ICD_DEVICE"); !chosen.empty()) {
    if (chosen != "openmp" && chosen != "serial" && chosen != "cuda" && !chosen.starts_with("cuda:"))
      throw InputError(fmt::format("POLYKERN_ICD_DEVICE is \"{}\", not cuda:N, openmp or serial", chosen));
    return {runtime.device(chosen)};
  }
  std::vector<pk::Device> found;
  try {
    for (;;) found.push_back(runtime.device(fmt::format("cuda:{}", found.size())));
  } catch (const UnsupportedError&) {
    found.insert(found.end(), {runtime.device("openmp"), runtime.device("serial")});
  }
  return found;
}

const std::vector<Device*>& all_devices() {
  static const auto& devices = *new std::vector([] {
    std::vector<Device*> published;
    try {
      const Settings settings = settings_from_environment();
      for (const pk::Device& engine : discover_devices(settings)) {
        const auto device = std::make_shared<Device>(engine, settings.count("POLYKERN_ICD_AS_GPU") != 0);
        device->publish();
        published.push_back(device.get());
      }
    } catch (const Error& error) {
      complain(error.what());
    }
    return published;
  }());
  return devices;
}

}  // namespace

cl_platform_id platform_handle() {
  static const cl_platform_id handle = std::make_shared<Platform>()->publish();
  return handle;
}

void require_platform(cl_platform_id platform) {
  require(platform == nullptr || platform == platform_handle(), CL_INVALID_PLATFORM);
}

std::vector<Device*> devices_of_type(cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                    CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE);
  std::vector<Device*> found;
  for (Device* device : all_devices()) {
    const cl_device_type as_default = device == all_devices().front() ? CL_DEVICE_TYPE_DEFAULT : 0;
    if ((type & (device->type | as_default)) != 0) found.push_back(device);
  }
  require(!found.empty(), CL_DEVICE_NOT_FOUND);
  return found;
}

std::vector<cl_device_id> handles_of(const std::vector<Device*>& devices) {
  std::vector<cl_device_id> handles;
  for (const Device* device : devices) handles.push_back(device->handle());
  return handles;
}

cl_name_version name_version(std::string_view name, cl_version version) {
  cl_name_version named{.version = version};
  name.copy(named.name, sizeof named.name - 1);
  return named;
}

void api::clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  require(platforms != nullptr || count != nullptr, CL_INVALID_VALUE);
  give_list({platform_handle()}, room, platforms, count);
}

void api::clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, std::size_t room, void* value,
                            std::size_t* size) {
  require_platform(platform);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:                  return answer.text("polykern");
    case CL_PLATFORM_PROFILE:                 return answer.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION:                 return answer.text(fmt::format("OpenCL 3.0 polykern {}", version()));
    case CL_PLATFORM_NUMERIC_VERSION:         return answer.as<cl_version>(kOpenClVersion);
    case CL_PLATFORM_EXTENSIONS:              return answer.text("cl_khr_icd");
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return answer.as<cl_name_version>(name_version("cl_khr_icd", CL_MAKE_VERSION(1, 0, 0)));
    case CL_PLATFORM_ICD_SUFFIX_KHR:          return answer.text("PK");
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:   return answer.as<cl_ulong>(1);
    default:                                  throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

void api::clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                         cl_uint* count) {
  require_platform(platform);
  require(devices != nullptr ? room != 0 : count != nullptr, CL_INVALID_VALUE);
  if (count != nullptr) *count = 0;  // programs read it after CL_DEVICE_NOT_FOUND
  give_list(handles_of(devices_of_type(type)), room, devices, count);
}

// Root devices have no reference count.
void api::clRetainDevice(cl_device_id device) { Device::find(device); }
void api::clReleaseDevice(cl_device_id device) { Device::find(device); }

void api::clCreateSubDevices(cl_device_id device, const cl_device_partition_property*, cl_uint, cl_device_id*,
                             cl_uint*) {
  Device::find(device);
  throw Failure{CL_INVALID_VALUE, "no way to partition a device is supported"};
}

void api::clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
  Device::find(device);
  require(device_time != nullptr && host_time != nullptr, CL_INVALID_VALUE);
  *device_time = *host_time = nanoseconds_at();
}

void api::clGetHostTimer(cl_device_id device, cl_ulong* host_time) {
  api::clGetDeviceAndHostTimer(device, host_time, host_time);
}

// Hints, which may be ignored.
void api::clUnloadCompiler() {}
void api::clUnloadPlatformCompiler(cl_platform_id platform) { Platform::find(platform); }

}  // namespace polykern::icd
