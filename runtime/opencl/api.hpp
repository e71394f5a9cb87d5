#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <filesystem>
#include <memory>
#include <string>
#include <type_traits>

#include "runtime/core/text.hpp"
#include "runtime/os/lifetime.hpp"

namespace polykern::opencl {

/// The ICD loader, opened at first use: POLYKERN_OPENCL_LIBRARY, else the one in the process, else the
/// system's.
struct Api {
#define POLYKERN_CL(name) decltype(&::name) name = nullptr;
#include "runtime/opencl/functions.inc"
#undef POLYKERN_CL
  std::filesystem::path path;
  std::string error;  ///< Why it cannot be used; empty if it can.
};

const Api& api();
/// From now on one thread at a time is in the API, for a driver that is not thread-safe as it must be.
void make_calls_take_turns();

/// "CL_OUT_OF_RESOURCES (-5)".
std::string error_name(cl_int code);

/// Throws the error of the library's family that suits the code, naming the call and the device.
[[noreturn]] void fail(cl_int code, std::string_view call, std::string_view device);
[[noreturn]] void fail_for_memory(cl_int code, std::string_view call, std::string_view device);

inline void check(cl_int code, std::string_view call, std::string_view device) {
  if (code != CL_SUCCESS) fail(code, call, device);
}

template <auto Release>
struct Releaser {
  template <class Native>
  void operator()(Native native) const {
    if (os::drivers_usable()) (api().*Release)(native);
  }
};

template <class Native, auto Release>
using Handle = std::unique_ptr<std::remove_pointer_t<Native>, Releaser<Release>>;

using ContextHandle = Handle<cl_context, &Api::clReleaseContext>;
using QueueHandle = Handle<cl_command_queue, &Api::clReleaseCommandQueue>;
using MemoryHandle = Handle<cl_mem, &Api::clReleaseMemObject>;
using ProgramHandle = Handle<cl_program, &Api::clReleaseProgram>;
using KernelHandle = Handle<cl_kernel, &Api::clReleaseKernel>;
using SamplerHandle = Handle<cl_sampler, &Api::clReleaseSampler>;
using EventHandle = Handle<cl_event, &Api::clReleaseEvent>;

/// One answer from a clGet...Info function; zero or empty if the driver has none.
template <class Value, class Query, class... Keys>
Value query(Query get, Keys... keys) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    if (get(keys..., 0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
    value.resize(size);
    return get(keys..., size, value.data(), nullptr) == CL_SUCCESS ? core::driver_text(value) : Value{};
  } else {
    return get(keys..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
  }
}

template <class Value>
Value ask(cl_device_id device, cl_device_info key) {
  return query<Value>(api().clGetDeviceInfo, device, key);
}

}  // namespace polykern::opencl
