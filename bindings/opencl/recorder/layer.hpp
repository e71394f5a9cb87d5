#pragma once

#include <CL/cl_icd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace polykern::recording {

/// Every handle of an installable driver starts with a pointer to this, and loaders call through it.
inline cl_icd_dispatch* dispatch_of(const void* handle) {
  return *static_cast<cl_icd_dispatch* const*>(handle);
}

/// Hooks that replace entries in the drivers' own dispatch tables. No handle is wrapped, so extensions keep
/// working. Layers stack: each forwards to what was in the table before it.
///
/// A driver may run the program's callbacks inside any call, so no hook holds a lock while it forwards.
class Layer {
 public:
  /// Replaces each entry that both `hooks` and the platform have. Call it before the program has any handle.
  void install(cl_platform_id platform, const cl_icd_dispatch& hooks);

  /// What the hooks replaced, for that handle's driver. Only a null platform may be null.
  const cl_icd_dispatch& next(const void* handle) const {
    const Patched* patched = first_;
    while (patched->other != nullptr && handle != nullptr && patched->table != dispatch_of(handle))
      patched = patched->other;
    return patched->before;
  }

 private:
  // Never freed: a program may call OpenCL from its last destructor.
  struct Patched {
    const cl_icd_dispatch* table;
    const Patched* other;
    cl_icd_dispatch before{};
  };
  const Patched* first_ = nullptr;
};

/// The answer to a clGet*Info function, or zero.
template <class T, class Function, class Handle>
T query(Function function, Handle handle, cl_uint name) {
  T value{};
  return function(handle, name, sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <class T, class Function, class Handle>
std::vector<T> query_list(Function function, Handle handle, cl_uint name) {
  std::size_t bytes = 0;
  if (function(handle, name, 0, nullptr, &bytes) != CL_SUCCESS || bytes < sizeof(T)) return {};
  std::vector<T> values((bytes + sizeof(T) - 1) / sizeof(T));
  if (function(handle, name, bytes, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <class Function, class Handle>
std::string query_text(Function function, Handle handle, cl_uint name) {
  const std::vector<char> text = query_list<char>(function, handle, name);
  return text.empty() ? "" : std::string(text.data(), strnlen(text.data(), text.size()));
}

/// Forwards clCreateKernelsInProgram, and calls `on_kernel` with each that it made.
template <class OnKernel>
cl_int create_kernels(const Layer& layer, cl_program program, cl_uint capacity, cl_kernel* kernels,
                      cl_uint* count, OnKernel on_kernel) {
  cl_uint made = 0;
  if (count == nullptr && kernels != nullptr) count = &made;
  const cl_int code = layer.next(program).clCreateKernelsInProgram(program, capacity, kernels, count);
  if (code == CL_SUCCESS && kernels != nullptr) std::for_each_n(kernels, *count, on_kernel);
  return code;
}

/// Without the spaces that drivers pad names with.
std::string trimmed(const std::string& text);

/// Never 0.
std::uint64_t hash_of_bytes(const void* bytes, std::size_t size, std::uint64_t seed = 0);
inline std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0) {
  return hash_of_bytes(text.data(), text.size(), seed);
}

/// Nanoseconds on the steady clock.
std::uint64_t now();

}  // namespace polykern::recording
