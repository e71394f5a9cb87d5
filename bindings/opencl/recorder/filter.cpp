// Shows one device of one platform, and hides the rest.
#include <sstream>

#include "bindings/opencl/recorder/layers.hpp"

namespace polykern::recording {
namespace {

constinit Layer filter;
cl_platform_id shown_platform = nullptr;
cl_device_id shown_device = nullptr;

bool is_valid_type(cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                    CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  return (type & kKnown) != 0;
}

// The only device is the default one.
cl_int find_shown(cl_device_type type) {
  if (!is_valid_type(type)) return CL_INVALID_DEVICE_TYPE;
  const auto own =
      query<cl_device_type>(filter.next(shown_platform).clGetDeviceInfo, shown_device, CL_DEVICE_TYPE);
  return (type & (own | CL_DEVICE_TYPE_DEFAULT)) != 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int get_device_ids(cl_platform_id, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  if (devices == nullptr ? count == nullptr : capacity == 0) return CL_INVALID_VALUE;
  const cl_int code = find_shown(type);
  if (count != nullptr) *count = code == CL_SUCCESS ? 1 : 0;
  if (devices != nullptr && code == CL_SUCCESS) *devices = shown_device;
  return code;
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                                    cl_int* error) {
  const cl_int code = find_shown(type);
  if (code == CL_SUCCESS)
    return filter.next(shown_platform).clCreateContext(properties, 1, &shown_device, notify, data, error);
  if (error != nullptr) *error = code;
  return nullptr;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  const auto list = dispatch_of(platform)->clGetDeviceIDs;
  cl_uint count = 0;
  if (list(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_device_id> devices(count);
  if (list(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr) != CL_SUCCESS) return {};
  return devices;
}

}  // namespace

std::vector<cl_platform_id> show_one_device(const std::vector<cl_platform_id>& platforms,
                                            const char* wanted) {
  std::istringstream fields(wanted);
  std::size_t namesakes_before = 0;
  std::string platform_name, device_name;
  (fields >> namesakes_before).ignore();
  std::getline(std::getline(fields, platform_name, '\t'), device_name);
  for (const cl_platform_id platform : platforms) {
    const cl_icd_dispatch& driver = *dispatch_of(platform);
    if (trimmed(query_text(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME)) != platform_name) continue;
    for (const cl_device_id device : devices_of(platform)) {
      if (trimmed(query_text(driver.clGetDeviceInfo, device, CL_DEVICE_NAME)) != device_name) continue;
      if (namesakes_before-- != 0) continue;
      shown_platform = platform;
      shown_device = device;
      filter.install(platform,
                     {.clGetDeviceIDs = get_device_ids, .clCreateContextFromType = create_context_from_type});
      return {platform};
    }
  }
  return {};
}

}  // namespace polykern::recording
