#include "bindings/opencl/recorder/layer.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace polykern::recording {
namespace {

// An older driver's table is shorter. This is as much of it as its version promises.
std::size_t table_bytes(cl_platform_id platform) {
  const std::string version =
      query_text(dispatch_of(platform)->clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
  if (version >= "OpenCL 3.0") return offsetof(cl_icd_dispatch, clSetContextDestructorCallback);
  if (version >= "OpenCL 2.1") return offsetof(cl_icd_dispatch, clSetProgramReleaseCallback);
  if (version >= "OpenCL 2.0") return offsetof(cl_icd_dispatch, clGetKernelSubGroupInfoKHR);
  if (version >= "OpenCL 1.2") return offsetof(cl_icd_dispatch, clCreateFromGLTexture);
  return offsetof(cl_icd_dispatch, clCreateSubDevicesEXT);
}

bool make_writable(void* start, std::size_t bytes) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(start) % sysconf(_SC_PAGESIZE);
  return mprotect(static_cast<char*>(start) - into_page, into_page + bytes, PROT_READ | PROT_WRITE) == 0;
}

}  // namespace

void Layer::install(cl_platform_id platform, const cl_icd_dispatch& hooks) {
  cl_icd_dispatch* const table = dispatch_of(platform);
  for (const Patched* patched = first_; patched != nullptr; patched = patched->other) {
    if (patched->table == table) return;  // a driver's platforms share it
  }
  const std::size_t bytes = table_bytes(platform);
  if (!make_writable(table, bytes)) return;
  auto* const patched = new Patched{table, first_};
  std::memcpy(&patched->before, table, bytes);
  first_ = patched;
  for (std::size_t at = 0; at < bytes; at += sizeof(void*)) {
    char* const entry = reinterpret_cast<char*>(table) + at;
    void* original = nullptr;
    void* hook = nullptr;
    std::memcpy(&original, entry, sizeof original);
    std::memcpy(&hook, reinterpret_cast<const char*>(&hooks) + at, sizeof hook);
    if (original != nullptr && hook != nullptr) std::memcpy(entry, &hook, sizeof hook);
  }
}

std::string trimmed(const std::string& text) {
  constexpr const char* kSpaces = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpaces);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

std::uint64_t hash_of_bytes(const void* bytes, std::size_t size, std::uint64_t seed) {
  return std::max<std::uint64_t>(XXH3_64bits_withSeed(bytes, size, seed), 1);
}

std::uint64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace polykern::recording
