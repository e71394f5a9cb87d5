#include "tests/bindings/opencl/rig.hpp"

#include <filesystem>

#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

constexpr const char* kRigKernels = R"(
kernel void add(global int* values, int amount) { values[get_global_id(0)] += amount; }
kernel void spin(global volatile uint* values, int turns) { for (int i = 0; i < turns; ++i) values[0] = values[0] * 3 + 1; }
kernel void mix(global int* to, global const int* from, local int* tile, int amount) {
  tile[get_local_id(0)] = from ? from[get_global_id(0)] : -1;
  barrier(CLK_LOCAL_MEM_FENCE);
  to[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] + amount;
})";

bool is_called(const cl::Device& device, std::string_view part) {
  return device.getInfo<CL_DEVICE_NAME>().find(part) != std::string::npos;
}

}  // namespace

cl::Program Rig::built(const std::string& source, const char* options) const {
  cl::Program program(context, source);
  const cl_int code = error_of([&] { program.build(device, options); });
  REQUIRE_MESSAGE(code == CL_SUCCESS, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  return program;
}

cl::Kernel Rig::kernel(const char* name) const { return {built(kRigKernels), name}; }

Ints Rig::contents(const cl::Buffer& buffer) const {
  Ints values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(int));
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(int), values.data());
  return values;
}

cl::Event Rig::add(const cl::Buffer& buffer, int amount, const std::vector<cl::Event>& awaited) const {
  cl::Event event;
  queue.enqueueNDRangeKernel(with_arguments(kernel("add"), buffer, amount), {},
                             buffer.getInfo<CL_MEM_SIZE>() / sizeof(int), {}, &awaited, &event);
  return event;
}

std::vector<cl::Device> driver_devices() {
  static const bool is_prepared = [] {
    setenv("OCL_ICD_VENDORS", POLYKERN_BINARY_DIR "/test-vendors/", 1);
    unsetenv("OCL_ICD_FILENAMES");
    if (!std::filesystem::exists("/dev/nvidiactl"))
      setenv("POLYKERN_CUDA_LIBRARY", POLYKERN_BINARY_DIR "/fakes/polykern-fake-cuda.so", 1);
    return unsetenv("POLYKERN_ICD_DEVICE") == 0;
  }();
  REQUIRE(is_prepared);
  std::vector<cl::Device> devices;
  cl::Platform::get().getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices;
}

cl::Device device_called(std::string_view part) {
  const std::vector<cl::Device> all = driver_devices();
  const auto found =
      std::ranges::find_if(all, [&](const cl::Device& device) { return is_called(device, part); });
  REQUIRE(found != all.end());
  return *found;
}

void on_every_rig(const std::function<void(const Rig&)>& body) {
  const std::vector<cl::Device> all = driver_devices();
  for (const cl::Device& device : all) {
    if (is_called(device, "Fake") || is_called(device, "(serial)")) continue;
    INFO(device.getInfo<CL_DEVICE_NAME>());
    body(Rig(device, {device}));
  }
  if (all.front().getInfo<CL_DEVICE_TYPE>() != CL_DEVICE_TYPE_GPU) return skip("built without CUDA");
  INFO("openmp, in a context with a CUDA device");
  const cl::Device host = device_called("(openmp)");
  body(Rig(host, {host, all.front()}));
}

cl_int error_of(const std::function<void()>& action) {
  try {
    action();
    return CL_SUCCESS;
  } catch (const cl::Error& error) {
    return error.err();
  }
}

}  // namespace polykern::test
