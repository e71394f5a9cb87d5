// An ordinary OpenCL program, for `exec`, `profile` and `capture` to run. It performs the scenes that its
// arguments name, in order, on the first device, and prints their results.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <source_location>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t kCount = 256;
constexpr std::size_t kBytes = kCount * sizeof(float);

constexpr const char* kSource = R"(
typedef struct { int a; float b; } Pair;
kernel void scale(global const float* x, global float* y, float factor) { y[get_global_id(0)] = factor * x[get_global_id(0)]; }
kernel void bump(global float* y) { y[get_global_id(0)] += STEP; }
kernel void mixed(global float* y, global float* absent, constant float* table, local float* tile, int3 three, Pair pair, ulong big) {
  tile[get_local_id(0)] = table[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = tile[7 - get_local_id(0)] + three.z + pair.a * pair.b + (big >> 40) + (absent ? 1000 : 0);
}
kernel void twice(global const float* x, global float* y) { size_t i = get_global_id(0); y[i] = 5; y[i] += *(volatile global const float*)&x[i]; }
kernel void shade(read_only image2d_t from, write_only image2d_t to, sampler_t how) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, how, at + (int2)(1, 0)));
}
)";

cl_int code = CL_SUCCESS;
cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
std::vector<std::function<void()>> releases;

void check(cl_int result, std::source_location where = std::source_location::current()) {
  if (result == CL_SUCCESS) return;
  std::cerr << "OpenCL error " << result << " at line " << where.line() << '\n';
  std::_Exit(70);
}

template <class Handle>
Handle owned(Handle handle, cl_int (*release)(Handle),
             std::source_location where = std::source_location::current()) {
  check(code, where);
  releases.emplace_back([=] { release(handle); });
  return handle;
}

cl_program from_source(const char* text) {
  return owned(clCreateProgramWithSource(context, 1, &text, nullptr, &code), clReleaseProgram);
}

cl_program built(cl_program unbuilt, const char* options = "-D STEP=2") {
  check(clBuildProgram(unbuilt, 0, nullptr, options, nullptr, nullptr));
  return unbuilt;
}

std::vector<float> ramp() {
  std::vector<float> values(kCount);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

cl_mem buffer(cl_mem_flags flags = 0, std::vector<float> values = ramp()) {
  return owned(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                              values.data(), &code),
               clReleaseMemObject);
}

template <class... Arguments>
cl_kernel kernel(cl_program from, const char* name, const Arguments&... arguments) {
  const cl_kernel made = owned(clCreateKernel(from, name, &code), clReleaseKernel);
  cl_uint index = 0;
  const auto set = [&]<class T>(const T& value) {
    const bool is_local = std::is_same_v<T, std::nullptr_t>;
    check(clSetKernelArg(made, index++, is_local ? 32 : sizeof(T), is_local ? nullptr : &value));
  };
  (set(arguments), ...);
  return made;
}

void launch(cl_kernel what, cl_command_queue where = queue) {
  check(clEnqueueNDRangeKernel(where, what, 1, nullptr, &kCount, nullptr, 0, nullptr, nullptr));
}

void print_sum(cl_mem memory) {
  std::vector<float> values(kCount);
  check(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, kBytes, values.data(), 0, nullptr, nullptr));
  std::cout << std::accumulate(values.begin(), values.end(), 0.0) << std::endl;
}

void show_devices() {
  cl_uint platforms = 0, devices = 0;
  char name[256] = "";
  check(clGetPlatformIDs(0, nullptr, &platforms));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &devices));
  check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr));
  std::cout << platforms << " platform, " << devices << " device: " << name << std::endl;
}

void steps() {
  const cl_mem x = buffer(CL_MEM_READ_ONLY), y = buffer(0, std::vector<float>(kCount));
  launch(kernel(program, "scale", x, y, 0.1F));
  const cl_kernel bump = kernel(program, "bump", y);
  for (int step = 0; step < 3; ++step) launch(bump);
  print_sum(y);
}

// Each device gives other last bits and other padding, as real ones do.
void layouts() {
  const cl_program odd = built(from_source(R"(
    #if defined __opencl_c_int64 && defined __FAST_RELAXED_MATH__ && __OPENCL_VERSION__ >= 200
    #if defined __POLYKERN_HOST__ || defined __POLYKERN_CUDA__
    #define NOISE 1
    #else
    #define NOISE 0
    #endif
    #define ONE as_float(0x3f800000 + NOISE)
    typedef struct { char tag; float value; } Tagged;
    kernel void padded(global float3* three, global Tagged* tagged, global uint* bits, float nan) {
      *(global float4*)three = (float4)(1, 2, ONE, NOISE);
      ((global char*)tagged)[1] = NOISE;
      tagged->value = ONE;
      *bits = as_uint(nan);
    }
    kernel void bytes(global uchar* y) { *(global float*)y = ONE; }
    kernel void tag(global Tagged* tagged) { tagged->tag = NOISE; }
    #endif)"),
                               "-cl-std=CL3.0 -cl-fast-relaxed-math");
  for (const cl_kernel each : {kernel(odd, "padded", buffer(), buffer(), buffer(), 0x7fc00123),
                               kernel(odd, "bytes", buffer()), kernel(odd, "tag", buffer())})
    check(clEnqueueTask(queue, each, 0, nullptr, nullptr));
}

void wasteful() {
  const cl_mem y = buffer(0, std::vector<float>(kCount));
  const cl_kernel bump = kernel(built(from_source(kSource)), "bump", y);
  for (int step = 0; step < 120; ++step) {
    check(clEnqueueWriteBuffer(queue, y, CL_TRUE, 0, kBytes, ramp().data(), 0, nullptr, nullptr));
    launch(bump);
    check(clFinish(queue));
  }
}

void asks_for_times() {
  cl_command_queue_properties flags = 0;
  cl_event event = nullptr;
  cl_ulong time = 0;
  check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr));
  check(clEnqueueTask(queue, kernel(program, "bump", buffer()), 0, nullptr, &event));
  check(clWaitForEvents(1, &event));
  owned(event, clReleaseEvent);
  std::cout << flags << ' '
            << clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr)
            << std::endl;
}

void every_argument() {
  const struct {
    cl_int a;
    cl_float b;
  } pair{3, 0.5F};
  const cl_buffer_region last_third{2 * kBytes, kBytes};
  const cl_mem part = owned(clCreateSubBuffer(buffer(0, std::vector<float>(3 * kCount, 1e30F)), 0,
                                              CL_BUFFER_CREATE_TYPE_REGION, &last_third, &code),
                            clReleaseMemObject);
  const cl_kernel mixed = kernel(program, "mixed", part, cl_mem{}, buffer(CL_MEM_HOST_NO_ACCESS), nullptr,
                                 cl_int3{{1, 2, -3}}, pair, cl_ulong{5} << 40);
  const std::size_t offset = 16, global = 64, local = 8;
  check(clEnqueueNDRangeKernel(queue, mixed, 1, &offset, &global, &local, 0, nullptr, nullptr));
  const cl_mem both = buffer();
  launch(kernel(program, "twice", both, both));
  print_sum(both);
}

void images() {
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 8, 4};
  std::vector<cl_uchar> pixels(8 * 4 * 4);
  std::iota(pixels.begin(), pixels.end(), 0);
  const auto image = [&] {
    return owned(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data(), &code),
                 clReleaseMemObject);
  };
  const cl_sampler how =
      owned(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &code), clReleaseSampler);
  const std::size_t global[]{8, 4};
  check(clEnqueueNDRangeKernel(queue, kernel(program, "shade", image(), image(), how), 2, nullptr, global,
                               nullptr, 0, nullptr, nullptr));
}

void include_from(const std::filesystem::path& folder, const char* options) {
  std::filesystem::create_directory(folder);
  std::ofstream(folder / "value.h") << "#define VALUE 7\n";
  const cl_mem y = buffer();
  launch(kernel(
      built(from_source(
                "#include \"value.h\"\nkernel void fill(global float* y) { y[get_global_id(0)] = VALUE; }"),
            options),
      "fill", y));
  std::filesystem::remove_all(folder);
  print_sum(y);
}

void includes() { include_from("headers", "-I headers"); }
void includes_with_space() { include_from("my headers", "\"-Imy headers\""); }

void linked() {
  const cl_program header = from_source("typedef struct { float scale; } Part;\nfloat part(Part);");
  const char* name = "part.h";
  const cl_program units[]{
      from_source("#include \"part.h\"\n#define TEN 0\nstatic float scale(void) { return N; }\n"
                  "kernel void joined(global float* y) { y[get_global_id(0)] = part((Part){1}) + scale(); }"),
      from_source(
          "#include \"part.h\"\n#ifndef TEN\n#define TEN 10\n#endif\nstatic float scale(void) { return N; }\n"
          "float part(Part p) { return p.scale * TEN * scale() + isnan(INFINITY); }")};
  check(clCompileProgram(units[0], 0, nullptr, "-DN=1", 1, &header, &name, nullptr, nullptr));
  check(clCompileProgram(units[1], 0, nullptr, "-DN=2", 1, &header, &name, nullptr, nullptr));
  const cl_mem y = buffer();
  launch(kernel(
      owned(clLinkProgram(context, 0, nullptr, "", 2, units, nullptr, nullptr, &code), clReleaseProgram),
      "joined", y));
  print_sum(y);
}

// As an application does, it builds from source only if its cache lacks the binary.
void cached() {
  if (!std::filesystem::exists("program.bin")) {
    std::size_t size = 0;
    const cl_program fresh =
        built(from_source("kernel void kept(global float* y) { y[get_global_id(0)] *= 2; }"));
    check(clGetProgramInfo(fresh, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string binary(size, 0);
    char* into = binary.data();
    check(clGetProgramInfo(fresh, CL_PROGRAM_BINARIES, sizeof into, &into, nullptr));
    std::ofstream("program.bin") << binary;
  }
  std::ifstream file("program.bin");
  const std::vector<unsigned char> binary(std::istreambuf_iterator<char>(file), {});
  const std::size_t size = binary.size();
  const unsigned char* bytes = binary.data();
  launch(kernel(built(owned(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code),
                            clReleaseProgram)),
                "kept", buffer()));
}

void gated() {
  const cl_event gate = owned(clCreateUserEvent(context, &code), clReleaseEvent);
  const cl_mem y = buffer();
  check(clEnqueueNDRangeKernel(queue, kernel(program, "bump", y), 1, nullptr, &kCount, nullptr, 1, &gate,
                               nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  print_sum(y);
}

// A user event is open, so `capture` cannot wait for the kernel.
void asks_about_gated() {
  const cl_command_queue timed =
      owned(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &code), clReleaseCommandQueue);
  const cl_event gate = owned(clCreateUserEvent(context, &code), clReleaseEvent);
  cl_event event = nullptr;
  const cl_program slow = built(from_source(
      "kernel void slow(global float* y) { for (int i = 0; i < 1 << 24; ++i) y[i & 255] += 1; }"));
  check(clEnqueueTask(timed, kernel(slow, "slow", buffer()), 1, &gate, &event));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clWaitForEvents(1, &event));
  cl_command_type type = 0;
  cl_ulong start = 0, end = 0;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr));
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
  check(clReleaseEvent(event));
  std::cout << (type == CL_COMMAND_READ_BUFFER ? "a read" : "a launch") << ' ' << end - start << std::endl;
}

void writes_read_only() {
  const cl_mem y = buffer(CL_MEM_READ_ONLY);
  launch(kernel(program, "bump", y));
  print_sum(y);
}

void counts_groups() {
  launch(kernel(
      built(from_source("kernel void sized(global float* y) { y[get_global_id(0)] = get_local_size(0); }")),
      "sized", buffer()));
}

// Each upload sends what the download ahead of it has yet to bring.
void round_trips() {
  std::vector<float> values(kCount);
  const cl_mem y = buffer(), z = buffer();
  const cl_kernel bump = kernel(program, "bump", y);
  const cl_event gate = owned(clCreateUserEvent(context, &code), clReleaseEvent);
  check(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
  for (int step = 0; step < 10; ++step) {
    launch(bump);
    check(clEnqueueReadBuffer(queue, y, CL_FALSE, 0, kBytes, values.data(), 0, nullptr, nullptr));
    check(clEnqueueWriteBuffer(queue, z, CL_FALSE, 0, kBytes, values.data(), 0, nullptr, nullptr));
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  print_sum(z);
}

// The first launch never runs.
void overtakes() {
  const cl_command_queue unordered =
      clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
  cl_event event = clCreateUserEvent(context, &code);
  check(clEnqueueTask(unordered, kernel(program, "bump", buffer()), 1, &event, nullptr));
  check(clEnqueueTask(unordered, kernel(program, "bump", buffer()), 0, nullptr, &event));
  check(clWaitForEvents(1, &event));
}

// It is registered first, so it runs after the driver's own exit handlers.
void builds_at_exit() {
  const cl_program late =
      built(from_source("kernel void late(global float* y) { y[get_global_id(0)] = fabs(-3.0f); }"));
  const cl_mem y = buffer();
  launch(kernel(late, "late", y));
  print_sum(y);
}

void threads() {
  std::vector<std::jthread> running;
  for (int thread = 0; thread < 4; ++thread) {
    running.emplace_back(
        [bump = kernel(program, "bump", buffer()),
         own = owned(clCreateCommandQueue(context, device, 0, &code), clReleaseCommandQueue)] {
          for (int step = 0; step < 1500; ++step) launch(bump, own);
          check(clFinish(own));
        });
  }
}

void forks() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> scenes{{"devices", show_devices},
                                                            {"steps", steps},
                                                            {"layouts", layouts},
                                                            {"wasteful", wasteful},
                                                            {"times", asks_for_times},
                                                            {"arguments", every_argument},
                                                            {"images", images},
                                                            {"includes", includes},
                                                            {"spaced", includes_with_space},
                                                            {"linked", linked},
                                                            {"cached", cached},
                                                            {"gated", gated},
                                                            {"asks", asks_about_gated},
                                                            {"read-only", writes_read_only},
                                                            {"groups", counts_groups},
                                                            {"round-trips", round_trips},
                                                            {"overtakes", overtakes},
                                                            {"exit", [] { std::exit(0); }},
                                                            {"threads", threads},
                                                            {"fork", forks},
                                                            {"kill", [] { raise(SIGKILL); }}};
  if (std::string_view(argv[argc - 1]) == "exit") std::atexit(builds_at_exit);
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = owned(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code), clReleaseContext);
  queue = owned(clCreateCommandQueue(context, device, 0, &code), clReleaseCommandQueue);
  program = built(from_source(kSource));
  for (int index = 1; index < argc; ++index) scenes.at(argv[index])();
  check(clFinish(queue));
  for (; !releases.empty(); releases.pop_back()) releases.back()();
}
