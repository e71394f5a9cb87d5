#include "runtime/opencl/api.hpp"

#include <fmt/core.h>

#include <mutex>
#include <polykern/error.hpp>

#include "runtime/os/installation.hpp"
#include "runtime/os/library.hpp"
#include "runtime/os/system.hpp"

namespace polykern::opencl {
namespace {

Api load() {
  std::string chosen = os::environment("POLYKERN_OPENCL_LIBRARY");
  // The application's own loader, or a tool that preloads one, as Oclgrind does.
  if (chosen.empty()) chosen = os::library_that_provides("clGetPlatformIDs");
  const os::Library library = chosen.empty() ? os::open_opencl_loader() : os::Library{chosen};
  Api loaded;
  loaded.path = library.path();
  loaded.error = library.error();
  const auto find = [&](const char* name, auto& function) {
    if (!library.find(name, function) && loaded.error.empty()) {
      loaded.error = fmt::format("{} lacks {}, which is in OpenCL 1.2", loaded.path.string(), name);
    }
  };
#define POLYKERN_CL(name) find(#name, loaded.name);
#include "runtime/opencl/functions.inc"
#undef POLYKERN_CL
  return loaded;
}

Api& table() {
  static Api* const loaded = new Api(load());  // never destroyed: handles may be released at any time
  return *loaded;
}

std::mutex api_turn;

template <auto Member, class Result, class... Arguments>
void make_take_turns(Result(CL_API_CALL*& function)(Arguments...)) {
  static const auto unguarded = function;
  function = [](Arguments... arguments) {
    const std::scoped_lock lock(api_turn);
    return unguarded(arguments...);
  };
}

std::string_view symbol_of(cl_int code) {
#define POLYKERN_CODE(name) {name, #name}
  constexpr std::pair<cl_int, std::string_view> kCodes[] = {
      POLYKERN_CODE(CL_DEVICE_NOT_FOUND),
      POLYKERN_CODE(CL_DEVICE_NOT_AVAILABLE),
      POLYKERN_CODE(CL_COMPILER_NOT_AVAILABLE),
      POLYKERN_CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      POLYKERN_CODE(CL_OUT_OF_RESOURCES),
      POLYKERN_CODE(CL_OUT_OF_HOST_MEMORY),
      POLYKERN_CODE(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      POLYKERN_CODE(CL_BUILD_PROGRAM_FAILURE),
      POLYKERN_CODE(CL_MAP_FAILURE),
      POLYKERN_CODE(CL_MISALIGNED_SUB_BUFFER_OFFSET),
      POLYKERN_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      POLYKERN_CODE(CL_PLATFORM_NOT_FOUND_KHR),
      POLYKERN_CODE(CL_INVALID_VALUE),
      POLYKERN_CODE(CL_INVALID_PLATFORM),
      POLYKERN_CODE(CL_INVALID_DEVICE),
      POLYKERN_CODE(CL_INVALID_CONTEXT),
      POLYKERN_CODE(CL_INVALID_QUEUE_PROPERTIES),
      POLYKERN_CODE(CL_INVALID_COMMAND_QUEUE),
      POLYKERN_CODE(CL_INVALID_HOST_PTR),
      POLYKERN_CODE(CL_INVALID_MEM_OBJECT),
      POLYKERN_CODE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
      POLYKERN_CODE(CL_INVALID_IMAGE_SIZE),
      POLYKERN_CODE(CL_INVALID_SAMPLER),
      POLYKERN_CODE(CL_INVALID_BINARY),
      POLYKERN_CODE(CL_INVALID_BUILD_OPTIONS),
      POLYKERN_CODE(CL_INVALID_PROGRAM),
      POLYKERN_CODE(CL_INVALID_PROGRAM_EXECUTABLE),
      POLYKERN_CODE(CL_INVALID_KERNEL_NAME),
      POLYKERN_CODE(CL_INVALID_KERNEL),
      POLYKERN_CODE(CL_INVALID_ARG_INDEX),
      POLYKERN_CODE(CL_INVALID_ARG_VALUE),
      POLYKERN_CODE(CL_INVALID_ARG_SIZE),
      POLYKERN_CODE(CL_INVALID_KERNEL_ARGS),
      POLYKERN_CODE(CL_INVALID_WORK_DIMENSION),
      POLYKERN_CODE(CL_INVALID_WORK_GROUP_SIZE),
      POLYKERN_CODE(CL_INVALID_WORK_ITEM_SIZE),
      POLYKERN_CODE(CL_INVALID_GLOBAL_OFFSET),
      POLYKERN_CODE(CL_INVALID_EVENT),
      POLYKERN_CODE(CL_INVALID_OPERATION),
      POLYKERN_CODE(CL_INVALID_BUFFER_SIZE),
      POLYKERN_CODE(CL_INVALID_GLOBAL_WORK_SIZE),
      {-9999, "NVIDIA's code for an illegal memory access"}};
#undef POLYKERN_CODE
  for (const auto& [known, symbol] : kCodes) {
    if (known == code) return symbol;
  }
  return "an unlisted error";
}

}  // namespace

const Api& api() { return table(); }

void make_calls_take_turns() {
  static std::once_flag once;
  std::call_once(once, [] {
#define POLYKERN_CL(name) make_take_turns<&Api::name>(table().name);
#include "runtime/opencl/functions.inc"
#undef POLYKERN_CL
  });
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
      throw UnsupportedError(message + ": the range or the group is beyond its work-group limits");
    case CL_OUT_OF_RESOURCES:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      throw DeviceError(message +
                        ": a kernel may have left its buffers, needed too many registers or too much "
                        "local memory, or been stopped by the watchdog");
    default:
      throw DeviceError(message);
  }
}

}  // namespace polykern::opencl
