// Each misuse, and the error that the specification gives for it.
#include "tests/bindings/opencl/rig.hpp"

#define CHECK_ERROR(code, ...) CHECK(error_of([&] { __VA_ARGS__; }) == (code))

namespace polykern::test {

TEST_CASE("platforms, devices, contexts and queues") {
  on_every_rig([](const Rig& rig) {
    const cl_platform_id platform = rig.device.getInfo<CL_DEVICE_PLATFORM>();
    CHECK(cl::Platform(platform).getInfo<CL_PLATFORM_NAME>() == "polykern");
    std::array<char, 2> small{};
    cl_uint count = 1;
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, small.size(), small.data(), nullptr) ==
          CL_INVALID_VALUE);
    CHECK(clGetDeviceInfo(rig.device(), 0, 0, nullptr, nullptr) == CL_INVALID_VALUE);
    CHECK(clGetDeviceIDs(platform, 1 << 20, 0, nullptr, &count) == CL_INVALID_DEVICE_TYPE);
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND);
    CHECK(count == 0);
    std::array<cl_context_properties, 3> unknown{0x7777, 1, 0};
    CHECK_ERROR(CL_INVALID_PROPERTY, cl::Context(rig.device, unknown.data()));
    CHECK_ERROR(CL_INVALID_DEVICE, cl::CommandQueue(rig.context, device_called("(serial)")));
    CHECK_ERROR(CL_INVALID_VALUE, cl::CommandQueue(rig.context, rig.device, 1 << 20));
    CHECK(clSVMAlloc(rig.context(), 0, 16, 0) == nullptr);
    CHECK_ERROR(CL_INVALID_OPERATION, cl::Pipe(rig.context, 4, 4));
  });
}

TEST_CASE("a handle that is stale, of another kind or of another context") {
  on_every_rig([](const Rig& rig) {
    cl::Kernel add = rig.kernel("add");
    const cl_mem stale = rig.buffer_of({1})();
    CHECK(clSetKernelArg(add(), 0, sizeof(cl_mem), &stale) == CL_INVALID_MEM_OBJECT);
    CHECK(clRetainMemObject(reinterpret_cast<cl_mem>(add())) == CL_INVALID_MEM_OBJECT);
    const auto wild = reinterpret_cast<cl_event>(std::uintptr_t{8});
    CHECK(clEnqueueMarkerWithWaitList(rig.queue(), 1, &wild, nullptr) == CL_INVALID_EVENT_WAIT_LIST);
    CHECK(clEnqueueMarkerWithWaitList(rig.queue(), 1, nullptr, nullptr) == CL_INVALID_EVENT_WAIT_LIST);
    const Rig other(rig.device, {rig.device});
    CHECK_ERROR(CL_INVALID_CONTEXT, rig.contents(other.buffer_of({1})));
    CHECK_ERROR(CL_INVALID_CONTEXT, rig.add(rig.buffer_of({1}), 1, {cl::UserEvent(other.context)}));
    CHECK_ERROR(CL_INVALID_CONTEXT, other.queue.enqueueNDRangeKernel(add, {}, 1));
  });
}

TEST_CASE("buffers and transfers") {
  on_every_rig([](const Rig& rig) {
    Ints host(1024);
    CHECK_ERROR(CL_INVALID_BUFFER_SIZE, cl::Buffer(rig.context, CL_MEM_READ_WRITE, std::size_t{0}));
    CHECK_ERROR(CL_INVALID_BUFFER_SIZE, cl::Buffer(rig.context, 0, SIZE_MAX));
    CHECK_ERROR(CL_INVALID_VALUE, cl::Buffer(rig.context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4));
    CHECK_ERROR(CL_INVALID_VALUE, cl::Buffer(rig.context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
                                             sizeof(int), host.data()));
    CHECK_ERROR(CL_INVALID_HOST_PTR, cl::Buffer(rig.context, CL_MEM_USE_HOST_PTR, 4));
    CHECK_ERROR(CL_INVALID_HOST_PTR, cl::Buffer(rig.context, CL_MEM_READ_WRITE, sizeof(int), host.data()));

    cl::Buffer buffer = rig.buffer_of(host, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
    const auto part = [&](cl_mem_flags flags, cl_buffer_region region) {
      return buffer.createSubBuffer(flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    CHECK_ERROR(CL_MISALIGNED_SUB_BUFFER_OFFSET, part(0, {4, 4}));
    CHECK_ERROR(CL_INVALID_VALUE, part(0, {256, SIZE_MAX}));
    CHECK_ERROR(CL_INVALID_BUFFER_SIZE, part(0, {0, 0}));
    CHECK_ERROR(CL_INVALID_VALUE, part(CL_MEM_READ_WRITE, {0, 4}));
    CHECK_ERROR(CL_INVALID_VALUE, part(CL_MEM_HOST_WRITE_ONLY, {0, 4}));
    CHECK(part(0, {0, 4}).getInfo<CL_MEM_FLAGS>() == buffer.getInfo<CL_MEM_FLAGS>());

    const cl::CommandQueue& queue = rig.queue;
    CHECK_ERROR(CL_INVALID_VALUE, queue.enqueueReadBuffer(buffer, CL_TRUE, 4, 4096, host.data()));
    CHECK_ERROR(CL_INVALID_VALUE, queue.enqueueReadBuffer(buffer, CL_TRUE, SIZE_MAX, 2, host.data()));
    CHECK_ERROR(CL_INVALID_VALUE, queue.enqueueReadBuffer(buffer, CL_TRUE, 0, 4, nullptr));
    CHECK_ERROR(CL_INVALID_OPERATION, queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof(int), host.data()));
    CHECK_ERROR(CL_INVALID_OPERATION, queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE, 0, 4));
    CHECK_ERROR(CL_INVALID_VALUE, queue.enqueueUnmapMemObject(buffer, host.data()));
    const cl::Buffer open = rig.buffer_of(host);
    void* const mapped = queue.enqueueMapBuffer(open, CL_TRUE, CL_MAP_WRITE, 8, 8);
    CHECK_ERROR(CL_INVALID_OPERATION, queue.enqueueMapBuffer(open, CL_TRUE, CL_MAP_WRITE, 0, 12));
    queue.enqueueUnmapMemObject(open, mapped);
    CHECK(clGetPipeInfo(open(), CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr) == CL_INVALID_MEM_OBJECT);
    CHECK_ERROR(CL_MEM_COPY_OVERLAP, queue.enqueueCopyBuffer(buffer, buffer, 0, 4, 8));
    CHECK_ERROR(CL_INVALID_VALUE, queue.enqueueFillBuffer(buffer, 0, 2, 4));
    CHECK_ERROR(CL_INVALID_VALUE, queue.enqueueReadBufferRect(buffer, CL_TRUE, {0, 0, 0}, {0, 0, 0},
                                                              {8, 2, 1}, 4, 0, 0, 0, host.data()));
    CHECK_ERROR(CL_INVALID_VALUE, queue.enqueueReadBufferRect(buffer, CL_TRUE, {0, SIZE_MAX / 4, 0},
                                                              {0, 0, 0}, {8, 2, 1}, 8, 0, 0, 0, host.data()));
  });
}

TEST_CASE("images and samplers") {
  on_every_rig([](const Rig& rig) {
    const cl::ImageFormat floats(CL_R, CL_FLOAT);
    Ints host(64);
    CHECK_ERROR(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, cl::Image2D(rig.context, 0, {CL_BGRA, CL_FLOAT}, 4, 4));
    CHECK_ERROR(CL_IMAGE_FORMAT_NOT_SUPPORTED, cl::Image2D(rig.context, 0, {CL_sRGBA, CL_UNORM_INT8}, 4, 4));
    CHECK_ERROR(CL_INVALID_IMAGE_SIZE, cl::Image2D(rig.context, 0, floats, 4, 1 << 20));
    CHECK_ERROR(CL_INVALID_IMAGE_DESCRIPTOR,
                cl::Image2D(rig.context, CL_MEM_COPY_HOST_PTR, floats, 4, 4, 12, host.data()));
    CHECK_ERROR(CL_INVALID_VALUE, cl::Sampler(rig.context, CL_TRUE, 0, CL_FILTER_LINEAR));

    const cl::Image2D image(rig.context, CL_MEM_WRITE_ONLY, floats, 4, 4);
    const cl::Image2D other(rig.context, 0, {CL_R, CL_SIGNED_INT32}, 4, 4);
    CHECK_ERROR(CL_INVALID_VALUE,
                rig.queue.enqueueReadImage(image, CL_TRUE, {1, 0, 0}, {4, 1, 1}, 0, 0, host.data()));
    CHECK_ERROR(CL_INVALID_VALUE,
                rig.queue.enqueueReadImage(image, CL_TRUE, {0, 0, 0}, {4, 1, 2}, 0, 0, host.data()));
    CHECK_ERROR(CL_IMAGE_FORMAT_MISMATCH,
                rig.queue.enqueueCopyImage(image, other, {0, 0, 0}, {0, 0, 0}, {1, 1, 1}));
    CHECK_ERROR(CL_MEM_COPY_OVERLAP,
                rig.queue.enqueueCopyImage(image, image, {0, 0, 0}, {1, 1, 0}, {2, 2, 1}));
    cl::Kernel kernel(
        rig.built("kernel void k(read_only image2d_t image, sampler_t sampler, global int* buffer) {}"), "k");
    CHECK_ERROR(CL_INVALID_ARG_VALUE, kernel.setArg(0, image));
    CHECK_ERROR(CL_INVALID_MEM_OBJECT, kernel.setArg(0, rig.buffer_of({1})));
    CHECK_ERROR(CL_INVALID_SAMPLER, kernel.setArg(1, other));
    CHECK_ERROR(CL_INVALID_MEM_OBJECT, kernel.setArg(2, other));
  });
}

TEST_CASE("programs, kernels and launches") {
  on_every_rig([](const Rig& rig) {
    cl::Kernel mix = rig.kernel("mix");
    const cl::Program program = mix.getInfo<CL_KERNEL_PROGRAM>();
    CHECK_ERROR(CL_INVALID_OPERATION, program.build(rig.device));
    for (const char* options : {"nonsense", "-fake", "-cl-invalid", "-cl-std=CL9.9", "-D"})
      CHECK_ERROR(CL_INVALID_BUILD_OPTIONS, cl::Program(rig.context, "int x;").build(rig.device, options));
    CHECK_ERROR(CL_INVALID_KERNEL_NAME, cl::Kernel(program, "absent"));
    CHECK_ERROR(CL_INVALID_ARG_INDEX, mix.setArg(4, 0));
    CHECK_ERROR(CL_INVALID_ARG_SIZE, mix.setArg(3, cl_long{0}));
    CHECK_ERROR(CL_INVALID_ARG_SIZE, mix.setArg(0, 0));
    CHECK_ERROR(CL_INVALID_ARG_SIZE, mix.setArg(2, cl::Local(0)));
    CHECK_ERROR(CL_INVALID_ARG_VALUE, mix.setArg(2, 0));
    CHECK_ERROR(CL_INVALID_KERNEL_ARGS, rig.queue.enqueueNDRangeKernel(mix, {}, 1));

    const cl::Buffer values = rig.buffer_of({1});
    with_arguments(mix, values, values, cl::Local(4), 0);
    CHECK_ERROR(CL_INVALID_WORK_DIMENSION, rig.queue.enqueueNDRangeKernel(mix, {}, {}));
    CHECK_ERROR(CL_INVALID_WORK_GROUP_SIZE, rig.queue.enqueueNDRangeKernel(mix, {}, 10, 3));
    CHECK_ERROR(CL_INVALID_WORK_GROUP_SIZE, rig.queue.enqueueNDRangeKernel(mix, {}, {64, 64}, {64, 64}));
    CHECK_ERROR(CL_INVALID_WORK_ITEM_SIZE, rig.queue.enqueueNDRangeKernel(mix, {}, 4096, 4096));
    CHECK_ERROR(CL_INVALID_GLOBAL_OFFSET, rig.queue.enqueueNDRangeKernel(mix, SIZE_MAX, 2));
    mix.setArg(2, cl::Local(SIZE_MAX));
    CHECK_ERROR(CL_OUT_OF_RESOURCES, rig.queue.enqueueNDRangeKernel(mix, {}, 1));
  });
}

TEST_CASE("events") {
  on_every_rig([](const Rig& rig) {
    cl::UserEvent gate(rig.context);
    cl::Event held = rig.add(rig.buffer_of({1}), 1, {gate});
    CHECK_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE, held.getProfilingInfo<CL_PROFILING_COMMAND_END>());
    CHECK(clSetUserEventStatus(held(), CL_COMPLETE) == CL_INVALID_EVENT);
    CHECK_ERROR(CL_INVALID_VALUE, held.setCallback(CL_QUEUED, [](cl_event, cl_int, void*) {}));
    CHECK_ERROR(CL_INVALID_VALUE, gate.setStatus(CL_RUNNING));
    gate.setStatus(CL_COMPLETE);
    CHECK_ERROR(CL_INVALID_OPERATION, gate.setStatus(CL_COMPLETE));
    CHECK_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE, gate.getProfilingInfo<CL_PROFILING_COMMAND_END>());
    held.wait();
  });
}

TEST_CASE("a command that fails after its call has returned is reported by the next blocking one") {
  const cl::Device device = device_called("(openmp)");
  std::string heard;
  const cl::Context context(
      device, nullptr,
      [](const char* text, const void*, std::size_t, void* into) { *static_cast<std::string*>(into) = text; },
      &heard);
  const cl::CommandQueue queue(context, device);
  const cl::Program program(context, "kernel void k() {}", true);
  constexpr std::size_t kHuge = std::size_t{1} << 40;
  queue.enqueueNDRangeKernel({program, "k"}, {}, {kHuge, kHuge}, {1, 1});
  CHECK_ERROR(CL_OUT_OF_RESOURCES, queue.finish());
  CHECK(heard.find("more work-groups") != std::string::npos);
  CHECK_ERROR(CL_SUCCESS, queue.finish());
}

}  // namespace polykern::test
