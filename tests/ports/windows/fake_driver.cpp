// An OpenCL driver with one device, and nothing else. If POLYKERN_FAULT is "crash" or "hang", it does that.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_API_ENTRY __declspec(dllexport)
#include <CL/cl.h>
#include <windows.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

cl_int get_devices(cl_platform_id platform, cl_device_type, cl_uint, cl_device_id* devices, cl_uint* count) {
  const char* const chosen = std::getenv("POLYKERN_FAULT");
  const std::string_view fault = chosen == nullptr ? "" : chosen;
  if (fault == "crash") RaiseException(STATUS_ACCESS_VIOLATION, 0, 0, nullptr);
  if (fault == "hang") Sleep(INFINITE);
  if (devices != nullptr) *devices = reinterpret_cast<cl_device_id>(platform);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int get_device_info(cl_device_id, cl_device_info, std::size_t room, void* value, std::size_t*) {
  std::strncpy(static_cast<char*>(value), "Make-believe GPU", room);
  return CL_SUCCESS;
}

cl_int get_platforms(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  static void* dispatch[] = {nullptr, nullptr, reinterpret_cast<void*>(get_devices),
                             reinterpret_cast<void*>(get_device_info)};
  static void** platform = dispatch;
  if (platforms != nullptr) *platforms = reinterpret_cast<cl_platform_id>(&platform);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* name) {
  return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(get_platforms)
                                                            : nullptr;
}
