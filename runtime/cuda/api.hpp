#pragma once

#include <cuda.h>

#include <memory>
#include <string>
#include <type_traits>

#include "runtime/os/lifetime.hpp"

namespace polykern::cuda {

/// The CUDA driver, opened at first use: POLYKERN_CUDA_LIBRARY, else the system's.
struct Api {
#define POLYKERN_CU(name) decltype(&::name) name = nullptr;
#include "runtime/cuda/functions.inc"
#undef POLYKERN_CU
  std::string path;   ///< Empty if no driver is installed.
  std::string error;  ///< Why it cannot be used; empty if it can.
};

const Api& api();
/// The name or path that `api` opens.
std::string driver_library();

/// "CUDA_ERROR_OUT_OF_MEMORY (out of memory)".
std::string error_name(CUresult code);
/// The CUDA version that the driver supports, such as 13000 for 13.0.
int driver_version();

/// A device's primary context, which other CUDA code in the process shares.
class Context {
 public:
  Context(CUdevice device, std::string label);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const std::string& label() const { return label_; }

  /// Pushes the context for a scope, and then restores the thread's previous one.
  class Current {
   public:
    explicit Current(const Context& context)
        : pushed_(api().cuCtxPushCurrent(context.context_) == CUDA_SUCCESS) {}
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() {
      CUcontext popped = nullptr;
      if (pushed_) api().cuCtxPopCurrent(&popped);
    }

   private:
    bool pushed_;
  };

  template <class Function, class... Arguments>
  CUresult attempt(Function Api::* function, Arguments... arguments) const {
    const Current current(*this);
    return (api().*function)(arguments...);
  }

  /// As `attempt`, and throws the polykern::Error that suits the code.
  template <class Function, class... Arguments>
  void call(std::string_view name, Function Api::* function, Arguments... arguments) const {
    check(attempt(function, arguments...), name);
  }

  void check(CUresult code, std::string_view call) const;

 private:
  CUdevice device_;
  CUcontext context_ = nullptr;
  std::string label_;
};

template <auto Release>
struct Releaser {
  std::shared_ptr<const Context> context;

  template <class Native>
  void operator()(Native native) const {
    if (os::drivers_usable()) context->attempt(Release, native);
  }
};

template <class Native, auto Release>
using Handle = std::unique_ptr<std::remove_pointer_t<Native>, Releaser<Release>>;

using StreamHandle = Handle<CUstream, &Api::cuStreamDestroy>;
using EventHandle = Handle<CUevent, &Api::cuEventDestroy>;
using ModuleHandle = Handle<CUmodule, &Api::cuModuleUnload>;
using PinnedHandle = Handle<void*, &Api::cuMemFreeHost>;

}  // namespace polykern::cuda
