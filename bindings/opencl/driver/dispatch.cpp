// The C interface. No exception crosses it.
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <polykern/error.hpp>
#include <set>

#include "platform.hpp"

namespace polykern::icd {
namespace {

void log_failure(const char* function, const Failure& failure) noexcept {
  static const bool is_wanted = std::getenv("POLYKERN_LOG") != nullptr;
  if (is_wanted)
    std::fprintf(stderr, "polykern: %s gives error %d %s\n", function, failure.code, failure.reason.c_str());
}

template <class Function, auto kImplementation>
struct Guarded;

template <auto kImplementation, class... Parameters>
struct Guarded<cl_int CL_API_CALL(Parameters...), kImplementation> {
  static inline const char* name;

  static cl_int CL_API_CALL call(Parameters... arguments) noexcept {
    try {
      kImplementation(arguments...);
      return CL_SUCCESS;
    } catch (...) {
      const Failure failure = current_failure();
      log_failure(name, failure);
      return failure.code;
    }
  }
};

template <auto kImplementation, class Result, class... Parameters>
struct Guarded<Result * CL_API_CALL(Parameters...), kImplementation> {
  static constexpr std::size_t kLast = sizeof...(Parameters) - 1;
  static inline const char* name;

  static Result* CL_API_CALL call(Parameters... arguments) noexcept {
    const std::tuple all{arguments...};
    Failure outcome{CL_SUCCESS};
    try {
      outcome.result = [&]<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
        return kImplementation(std::get<kIndices>(all)...);
      }(std::make_index_sequence<kLast>());
    } catch (...) {
      outcome = current_failure();
      log_failure(name, outcome);
    }
    if (cl_int* const code = std::get<kLast>(all)) *code = outcome.code;
    return static_cast<Result*>(outcome.result);
  }
};

template <class Result, class... Parameters>
Result CL_API_CALL absent(Parameters... arguments) noexcept {
  if constexpr (std::is_same_v<Result, cl_int>) return CL_INVALID_OPERATION;
  auto last = std::get<sizeof...(Parameters) - 1>(std::tuple{arguments...});
  if constexpr (std::is_same_v<decltype(last), cl_int*>) {
    if (last != nullptr) *last = CL_INVALID_OPERATION;
  }
  return Result();
}

cl_icd_dispatch make_dispatch_table() {
  cl_icd_dispatch table{};
#define POLYKERN_CL(function)                                   \
  Guarded<decltype(function), api::function>::name = #function; \
  table.function = Guarded<decltype(function), api::function>::call;
#define POLYKERN_CL_ABSENT(function) table.function = absent;
#include "functions.inc"
#undef POLYKERN_CL
#undef POLYKERN_CL_ABSENT
  table.clGetKernelSubGroupInfoKHR = table.clGetKernelSubGroupInfo;
  table.clGetExtensionFunctionAddress = [](const char* name) -> void* {
    const std::string_view wanted = name != nullptr ? name : "";
    const cl_icd_dispatch& all = dispatch_table();
    if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(all.clGetPlatformIDs);
    if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(all.clGetPlatformInfo);
    if (wanted == "clGetKernelSubGroupInfoKHR") return reinterpret_cast<void*>(all.clGetKernelSubGroupInfo);
    return nullptr;
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return platform == platform_handle() ? dispatch_table().clGetExtensionFunctionAddress(name) : nullptr;
  };
  return table;
}

}  // namespace

Failure current_failure() noexcept try {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const OutOfMemoryError& error) {
    return {CL_MEM_OBJECT_ALLOCATION_FAILURE, error.what()};
  } catch (const std::bad_alloc&) {
    return {CL_OUT_OF_HOST_MEMORY};
  } catch (const std::exception& error) {
    return {CL_OUT_OF_RESOURCES, error.what()};
  }
} catch (...) {
  return {CL_OUT_OF_HOST_MEMORY};
}

void complain(const std::string& reason) {
  static std::mutex mutex;
  static auto& said = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  if (!reason.empty() && said.insert(reason).second) std::fprintf(stderr, "polykern: %s\n", reason.c_str());
}

const cl_icd_dispatch& dispatch_table() {
  static cl_icd_dispatch table = make_dispatch_table();  // not const, since a recorder may patch it
  return table;
}

}  // namespace polykern::icd

extern "C" {

POLYKERN_API cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms,
                                                       cl_uint* count) {
  return polykern::icd::dispatch_table().clGetPlatformIDs(room, platforms, count);
}

POLYKERN_API cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform, cl_platform_info name,
                                                  std::size_t room, void* value, std::size_t* size) {
  return polykern::icd::dispatch_table().clGetPlatformInfo(platform, name, room, value, size);
}

POLYKERN_API void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  return polykern::icd::dispatch_table().clGetExtensionFunctionAddress(name);
}
}
