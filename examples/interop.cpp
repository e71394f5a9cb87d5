// A program with its own OpenCL queue and buffer hands one step to the library.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <polykern/interop.hpp>
#include <polykern/polykern.hpp>

namespace pk = polykern;

int main() {
  std::vector<float> values(1000, 1.5F);
  const std::size_t bytes = values.size() * sizeof(float);
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr) != CL_SUCCESS)
    return 1;
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);

  {
    const pk::Device device = pk::adopt_queue(queue);
    const pk::AnyArray x = pk::adopt_buffer(device, buffer, pk::DType::f32, {values.size()});
    pk::add_into(device, x, x, x);  // in the program's own queue, with no copy
  }

  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  std::printf("1.5 doubled is %g\n", values.back());
  return values.front() == 3 && values.back() == 3 ? 0 : 1;
}
