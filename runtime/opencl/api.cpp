#include "runtime/opencl/api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/opencl/discovery.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/library.hpp"
#include "runtime/os/system.hpp"

namespace polykern::opencl {
namespace {

Loader open_loader() {
  std::string chosen = os::environment("POLYKERN_OPENCL_LIBRARY");
  // The application's own loader, or a tool that preloads one, as Oclgrind does.
  if (chosen.empty()) chosen = os::library_that_provides("clGetPlatformIDs").string();
  const os::Library library = chosen.empty() ? os::open_opencl_loader() : os::Library{chosen};
  Loader opened{library.path(), library.error()};
  const auto find = [&](const char* name, auto& function) {
    if (!library.find(name, function) && opened.error.empty())
      opened.error = fmt::format("{} lacks {}, which is in OpenCL 1.2", opened.file.string(), name);
  };
#define POLYKERN_CL(name) find(#name, name##Forwarder::target);
#include "runtime/opencl/functions.inc"
#undef POLYKERN_CL
  return opened;
}

std::atomic<bool> calls_are_serialized{false};
std::mutex api_mutex;

std::string symbol_of(cl_int code) {
#define POLYKERN_CODES(...) std::pair(std::array{__VA_ARGS__}, #__VA_ARGS__)
  const auto [codes, symbols] = POLYKERN_CODES(
      CL_DEVICE_NOT_FOUND, CL_DEVICE_NOT_AVAILABLE, CL_COMPILER_NOT_AVAILABLE,
      CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY,
      CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_BUILD_PROGRAM_FAILURE, CL_MAP_FAILURE,
      CL_MISALIGNED_SUB_BUFFER_OFFSET, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
      CL_PLATFORM_NOT_FOUND_KHR, CL_INVALID_VALUE, CL_INVALID_PLATFORM, CL_INVALID_DEVICE, CL_INVALID_CONTEXT,
      CL_INVALID_QUEUE_PROPERTIES, CL_INVALID_COMMAND_QUEUE, CL_INVALID_HOST_PTR, CL_INVALID_MEM_OBJECT,
      CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_INVALID_IMAGE_SIZE, CL_INVALID_SAMPLER, CL_INVALID_BINARY,
      CL_INVALID_BUILD_OPTIONS, CL_INVALID_PROGRAM, CL_INVALID_PROGRAM_EXECUTABLE, CL_INVALID_KERNEL_NAME,
      CL_INVALID_KERNEL, CL_INVALID_ARG_INDEX, CL_INVALID_ARG_VALUE, CL_INVALID_ARG_SIZE,
      CL_INVALID_KERNEL_ARGS, CL_INVALID_WORK_DIMENSION, CL_INVALID_WORK_GROUP_SIZE,
      CL_INVALID_WORK_ITEM_SIZE, CL_INVALID_GLOBAL_OFFSET, CL_INVALID_EVENT, CL_INVALID_OPERATION,
      CL_INVALID_BUFFER_SIZE, CL_INVALID_GLOBAL_WORK_SIZE);
#undef POLYKERN_CODES
  if (const auto found = std::ranges::find(codes, code); found != codes.end())
    return std::string(core::trimmed(core::split(symbols, ',').at(found - codes.begin())));
  return code == -9999 ? "NVIDIA's code for an illegal memory access" : "an unlisted error";
}

}  // namespace

const Loader& loader() {
  static const Loader& opened = *new Loader(open_loader());  // never destroyed: exit handlers may ask
  return opened;
}

void serialize_calls() { calls_are_serialized = true; }

std::unique_lock<std::mutex> lock_if_serialized() {
  return calls_are_serialized ? std::unique_lock(api_mutex) : std::unique_lock<std::mutex>();
}

std::string error_name(cl_int code) { return fmt::format("{} ({})", symbol_of(code), code); }

void fail_for_memory(cl_int code, std::string_view call, std::string_view device) {
  throw OutOfMemoryError(
      fmt::format("{} failed on {} with {}: it is out of memory; use a smaller size or a memory limit", call,
                  device, error_name(code)));
}

void fail(cl_int code, std::string_view call, std::string_view device) {
  const std::string message = fmt::format("{} failed on {} with {}", call, device, error_name(code));
  switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      fail_for_memory(code, call, device);
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_GLOBAL_WORK_SIZE:
      throw UnsupportedError(message + ": the global or local size exceeds its work-group limits");
    case CL_OUT_OF_RESOURCES:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      throw DeviceError(message +
                        ": a kernel may have accessed memory out of bounds, needed too many registers or "
                        "too much local memory, or been stopped by the watchdog");
    default:
      throw DeviceError(message);
  }
}

}  // namespace polykern::opencl
