#include "runtime/opencl/lone_driver.hpp"

#include <array>

#include "runtime/core/text.hpp"
#include "runtime/opencl/api.hpp"
#include "runtime/os/library.hpp"

namespace polykern::opencl {
namespace {

// cl_khr_icd starts each of a driver's objects with a pointer to a table, whose first entries are these.
struct Dispatch {
  void* get_platforms;
  void* get_platform_info;
  cl_int(CL_API_CALL* get_devices)(cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*);
  cl_int(CL_API_CALL* get_device_info)(cl_device_id, cl_device_info, std::size_t, void*, std::size_t*);
};

template <class Object, class List>
std::vector<Object> listed(List list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Object> objects(count);
  return count != 0 && list(count, objects.data(), nullptr) == CL_SUCCESS ? objects : std::vector<Object>();
}

}  // namespace

core::Discovery discover_alone(const std::string& library) {
  core::Discovery found;
  void*(CL_API_CALL * find)(const char*) = nullptr;
  if (!os::Library{library}.find("clGetExtensionFunctionAddress", find)) return found;
  const auto get_platforms = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"));
  if (get_platforms == nullptr) return found;
  for (cl_platform_id platform : listed<cl_platform_id>(get_platforms)) {
    const Dispatch& driver = **reinterpret_cast<const Dispatch* const*>(platform);
    const auto get_devices = [&](cl_uint room, cl_device_id* devices, cl_uint* count) {
      return driver.get_devices(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
    };
    for (cl_device_id device : listed<cl_device_id>(get_devices)) {
      std::array<char, 1024> name{};
      driver.get_device_info(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
      found.devices.push_back({{.name = core::driver_text(name.data())}});
    }
  }
  return found;
}

}  // namespace polykern::opencl
