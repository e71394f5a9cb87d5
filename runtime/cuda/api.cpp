#include "runtime/cuda/api.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/os/installation.hpp"
#include "runtime/os/library.hpp"
#include "runtime/os/system.hpp"

namespace polykern::cuda {
namespace {

Api load() {
  const os::Library library{driver_library()};
  Api loaded;
  loaded.path = library.path().string();
  loaded.error = library.error();
  // A driver older than the toolkit may lack the newest revision of a call whose arguments have not changed.
  const auto find = [&](const char* revision, const char* plain, auto& function) {
    if (!library.find(revision, function) && !library.find(plain, function) && loaded.error.empty()) {
      loaded.error = fmt::format("{} lacks {}", library.path().string(), revision);
    }
  };
#define POLYKERN_TEXT(name) #name
#define POLYKERN_CU(name) find(POLYKERN_TEXT(name), #name, loaded.name);
#include "runtime/cuda/functions.inc"
#undef POLYKERN_CU
#undef POLYKERN_TEXT
  return loaded;
}

}  // namespace

const Api& api() {
  static const Api* const loaded = new Api(load());  // never destroyed: handles may be released at any time
  return *loaded;
}

std::string driver_library() {
  const std::string chosen = os::environment("POLYKERN_CUDA_LIBRARY");
  return chosen.empty() ? os::kCudaDriverLibrary : chosen;
}

std::string error_name(CUresult code) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  api().cuGetErrorName(code, &name);
  api().cuGetErrorString(code, &meaning);
  if (name == nullptr || meaning == nullptr) return fmt::format("error {}", static_cast<int>(code));
  return fmt::format("{} ({})", name, meaning);
}

int driver_version() {
  int version = 0;
  api().cuDriverGetVersion(&version);
  return version;
}

Context::Context(CUdevice device, std::string label) : device_(device), label_(std::move(label)) {
  check(api().cuDevicePrimaryCtxRetain(&context_, device_), "cuDevicePrimaryCtxRetain");
}

Context::~Context() {
  if (os::drivers_usable()) api().cuDevicePrimaryCtxRelease(device_);
}

void Context::check(CUresult code, std::string_view call) const {
  if (code == CUDA_SUCCESS) return;
  const std::string message = fmt::format("{} failed on {} with {}", call, label_, error_name(code));
  if (code == CUDA_ERROR_OUT_OF_MEMORY)
    throw OutOfMemoryError(message + ": use a smaller size or a memory limit");
  if (code == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
    throw UnsupportedError(message + ": use smaller work-groups");
  throw DeviceError(message);
}

}  // namespace polykern::cuda
