#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <numeric>

#include "tests/bindings/opencl/client.hpp"

namespace polykern::test {

using Ints = std::vector<int>;
using Sizes = std::array<std::size_t, 3>;

/// A device, with a context and a queue in order that has profiling.
struct Rig {
  Rig(const cl::Device& chosen, const std::vector<cl::Device>& members)
      : device(chosen), context(members), queue(context, device, CL_QUEUE_PROFILING_ENABLE) {}

  cl::Program built(const std::string& source, const char* options = "") const;
  /// `add(values, amount)`, `spin(values, turns)` or `mix(to, from, local, amount)`.
  cl::Kernel kernel(const char* name) const;

  cl::Buffer buffer_of(Ints values, cl_mem_flags flags = 0) const {
    return {context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int), values.data()};
  }
  Ints contents(const cl::Buffer& buffer) const;
  /// Adds to each element.
  cl::Event add(const cl::Buffer& buffer, int amount, const std::vector<cl::Event>& awaited = {}) const;

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

/// The driver's devices. With no NVIDIA card, the first is a fake one that runs nothing.
std::vector<cl::Device> driver_devices();
cl::Device device_called(std::string_view part);

/// Runs `body` on `openmp` and on each real CUDA device. Then on `openmp` in a context with a CUDA device,
/// where buffers are not in place and take the paths that they do on a GPU.
void on_every_rig(const std::function<void(const Rig&)>& body);

inline Ints counting_from(int first, std::size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class... Arguments>
cl::Kernel with_arguments(cl::Kernel kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
  return kernel;
}

/// The code that it throws; CL_SUCCESS if it does not.
cl_int error_of(const std::function<void()>& action);

}  // namespace polykern::test
