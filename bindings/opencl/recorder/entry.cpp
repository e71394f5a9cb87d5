// What a loader sees: one driver, whose platforms are those of the real drivers.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "bindings/opencl/recorder/layers.hpp"
#include "host/services/record/variables.hpp"

namespace polykern::recording {
namespace {

cl_int get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count);

std::vector<cl_platform_id> platforms_in(const std::string& library) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return {};  // as a loader passes it over
  const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(handle, "clGetExtensionFunctionAddress"));
  const auto list =
      reinterpret_cast<decltype(&get_platforms)>(find == nullptr ? nullptr : find("clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (list == nullptr || list == get_platforms || list(0, nullptr, &count) != CL_SUCCESS || count == 0)
    return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

std::vector<cl_platform_id> start() {
  std::vector<cl_platform_id> platforms;
  const char* const drivers = std::getenv(kDriversVariable);
  std::istringstream libraries(drivers == nullptr ? "" : drivers);
  for (std::string library; std::getline(libraries, library, ':');) {
    for (const cl_platform_id platform : platforms_in(library)) {
      if (std::ranges::count(platforms, platform) == 0) platforms.push_back(platform);
    }
  }
  if (const char* wanted = std::getenv(kDeviceVariable)) platforms = show_one_device(platforms, wanted);
  // The profile is on top, so that it does not list the capture's own reads.
  if (const char* folder = std::getenv(kCaptureVariable)) start_capture(platforms, folder);
  if (const char* folder = std::getenv(kProfileVariable)) start_profile(platforms, folder);
  return platforms;
}

cl_int get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  if (platforms == nullptr ? count == nullptr : capacity == 0) return CL_INVALID_VALUE;
  static const auto* const all = new std::vector(start());  // once, however many loaders the program has
  if (count != nullptr) *count = all->size();
  if (platforms != nullptr)
    std::copy_n(all->begin(), std::min<std::size_t>(capacity, all->size()), platforms);
  return all->empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t capacity, void* value,
                         std::size_t* size) {
  if (platform == nullptr) return CL_INVALID_PLATFORM;
  return dispatch_of(platform)->clGetPlatformInfo(platform, name, capacity, value, size);
}

}  // namespace
}  // namespace polykern::recording

// Loaders find the rest through this.
extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  using namespace polykern::recording;
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(get_platforms);
  if (std::string_view(name) == "clGetPlatformInfo") return reinterpret_cast<void*>(get_platform_info);
  return nullptr;
}
