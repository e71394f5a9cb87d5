// An OpenCL driver with one fault. Faults in listing need nothing behind them. For the others it is PoCL,
// with some entries replaced in the table of functions that all of PoCL's objects point to; so PoCL must not
// be registered too.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>

#include "tests/fakes/fault.hpp"

namespace polykern::fake {
namespace {

constexpr const char* kPocl = "libpocl.so.2";
constexpr std::size_t kSmallAllocation = 1 << 20;

cl_icd_dispatch real;
std::array<cl_device_id, 2> devices;
std::atomic<long> launches{0};
std::atomic<long> writes{0};
std::atomic<long> bytes_taken{0};
std::atomic<std::size_t> last_group{0};
std::atomic<cl_event> failed_event{nullptr};
std::atomic<cl_program> marked_program{nullptr};
std::atomic<bool> reset{false};
bool exited = false;

[[gnu::constructor]] void on_load() {
  if (is("abort-on-load")) std::abort();
}

// Where an answer to a clGet...Info call goes.
struct Reply {
  std::size_t room;
  void* place;
  std::size_t* size;

  cl_int bytes(const void* value, std::size_t count) const {
    if (size != nullptr) *size = count;
    if (place != nullptr && room < count) return CL_INVALID_VALUE;
    if (place != nullptr) std::memcpy(place, value, count);
    return CL_SUCCESS;
  }
  cl_int text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
  template <class Value>
  cl_int operator()(const Value& value) const {
    return bytes(&value, sizeof value);
  }
};

std::string extensions_of(cl_device_id device) {
  std::string text(4096, '\0');
  real.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, text.size(), text.data(), nullptr);
  text.resize(std::strlen(text.c_str()));
  if (is("no-f64")) text.replace(text.find("cl_khr_fp64"), 11, "cl_khr_fp64x");
  if (is("amd")) text += " cl_amd_device_attribute_query";
  if (is("intel")) text += " cl_intel_device_attribute_query cl_intel_required_subgroup_size";
  if (is("uuids")) text += " cl_khr_device_uuid";
  for (int index = 0; is("strings") && index < 5000; ++index) text += " cl_padding_" + std::to_string(index);
  return is("strings") ? text + std::string(" cl_last\0\0", 10) : text;
}

cl_int device_info(cl_device_id device, cl_device_info key, std::size_t room, void* place,
                   std::size_t* size) {
  const Reply reply{room, place, size};
  if (key == CL_DEVICE_EXTENSIONS) return reply.text(extensions_of(device));
  if (is("strings") && key == CL_DEVICE_NAME)
    return reply.text(std::string("  A/B, \"C\" (\x1b[2J)   \0\0junk", 26));
  if (is("strings") && key == CL_DEVICE_VENDOR) return reply.bytes("", 0);
  if (is("version") && key == CL_DRIVER_VERSION) return reply.text(std::to_string(number()));
  if (is("intel") && key == CL_DEVICE_VENDOR) return reply.text("Intel(R) Corporation");
  if (is("intel") && key == CL_DEVICE_IP_VERSION_INTEL) return reply(cl_uint{12 << 22 | 55 << 14 | 8});
  if (is("intel") && key == CL_DEVICE_SUB_GROUP_SIZES_INTEL)
    return reply(std::array<std::size_t, 3>{8, 16, 32});
  if (is("mesa-amd") && key == CL_DEVICE_VENDOR) return reply.text("AMD");
  if (is("mesa-amd") && key == CL_DEVICE_NAME)
    return reply.text("AMD Radeon RX 9070 (radeonsi, gfx1201, LLVM 19.1.7)");
  if (is("amd") && key == CL_DEVICE_MAX_WORK_GROUP_SIZE) return reply(std::size_t{256});
  if (is("amd") && key == CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD) return reply(std::size_t{1024});
  const char* const gpu = std::getenv("POLYKERN_FAKE_GPU");  // its name, beside any fault
  // Not the CPU's vendor, since an Intel GPU's errors mean other things.
  if (gpu != nullptr && (key == CL_DEVICE_NAME || key == CL_DEVICE_VENDOR)) return reply.text(gpu);
  if ((gpu != nullptr || is("uuids") || is("amd") || is("mesa-amd") || is("intel")) && key == CL_DEVICE_TYPE)
    return reply(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (is("uuids") && key == CL_DEVICE_UUID_KHR)
    return reply(std::array<cl_uchar, 16>{1, number() == 2 && device == devices[1]});
  if (is("flat-groups") && key == CL_DEVICE_MAX_WORK_ITEM_SIZES)
    return reply(std::array<std::size_t, 3>{1024, 1, 1});
  if (is("small-groups") && key == CL_DEVICE_MAX_WORK_GROUP_SIZE) return reply(std::size_t{16});
  if (is("small-allocations") && key == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    return reply(cl_ulong{kSmallAllocation});
  if (is("inexact-division") && key == CL_DEVICE_SINGLE_FP_CONFIG)
    return reply(cl_device_fp_config{CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST});
  if ((is("fail-write") || is("scarce-memory")) && key == CL_DEVICE_HOST_UNIFIED_MEMORY)
    return reply(cl_bool{CL_FALSE});
  return real.clGetDeviceInfo(device, key, room, place, size);
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info key, std::size_t room,
                  void* place, std::size_t* size) {
  if (is("small-kernel-groups") && key == CL_KERNEL_WORK_GROUP_SIZE)
    return Reply{room, place, size}(std::size_t{16});
  if (is("amd") && key == CL_KERNEL_WORK_GROUP_SIZE) {
    std::array<std::size_t, 3> declared{};
    real.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof declared,
                                  &declared, nullptr);
    return Reply{room, place, size}(declared[0] == 0 ? 256 : declared[0] * declared[1] * declared[2]);
  }
  if (is("small-later-kernels") && key == CL_KERNEL_WORK_GROUP_SIZE) {
    std::array<char, 64> name{};
    real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    for (const std::string later : {"scatter", "keep_nearest", "legendre_analysis"})
      if (later == name.data()) return Reply{room, place, size}(std::size_t{16});
  }
  return real.clGetKernelWorkGroupInfo(kernel, device, key, room, place, size);
}

// The device has only so many bytes, whatever it says.
cl_mem create_scarce_buffer(cl_context context, cl_mem_flags flags, long bytes, void* host, cl_int* code) {
  if ((bytes_taken += bytes) > number()) {
    bytes_taken -= bytes;
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = real.clCreateBuffer(context, flags, bytes, host, code);
  const auto give_back = [](cl_mem, void* size) { bytes_taken -= reinterpret_cast<long>(size); };
  real.clSetMemObjectDestructorCallback(buffer, give_back, reinterpret_cast<void*>(bytes));
  return buffer;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host, cl_int* code) {
  if (bytes == 0 || (is("small-allocations") && bytes > kSmallAllocation))
    std::abort();                                                       // some drivers do not check
  if (is("intel") && host != nullptr && bytes % 64 != 0) std::abort();  // it would be copied
  if (is("scarce-memory") && (flags & CL_MEM_ALLOC_HOST_PTR) == 0)
    return create_scarce_buffer(context, flags, static_cast<long>(bytes), host, code);
  return real.clCreateBuffer(context, flags, bytes, host, code);
}

// The faults for one build among many, such as a tuner's candidate: its source has POLYKERN_FAULT_TEXT.
cl_program from_source(cl_context context, cl_uint count, const char** texts, const std::size_t* lengths,
                       cl_int* code) {
  const char* marker = std::getenv("POLYKERN_FAULT_TEXT");
  const bool has_marker = marker != nullptr && std::strstr(texts[0], marker) != nullptr;
  if (has_marker && is("crash-on-source")) std::abort();
  if (has_marker && is("hang-on-source")) hang();
  cl_program program = real.clCreateProgramWithSource(context, count, texts, lengths, code);
  if (has_marker) marked_program = program;
  return program;
}

bool is_marked(cl_kernel kernel) {
  cl_program program = nullptr;
  real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, nullptr);
  return program == marked_program;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* list, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  if (is("hang-in-build")) hang();
  if (const char* words = std::getenv("POLYKERN_FAKE_CHATTER")) std::fputs(words, stderr);
  if (is("compiler-out-of-memory")) throw std::bad_alloc();  // as LLVM does, through the C API
  if (std::strstr(options, "-I") != nullptr ||
      (is("inexact-division") && std::strstr(options, "correctly-rounded") != nullptr))
    return CL_INVALID_BUILD_OPTIONS;
  return real.clBuildProgram(program, count, list, options, notify, data);
}

cl_program from_binary(cl_context context, cl_uint count, const cl_device_id* list,
                       const std::size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                       cl_int* code) {
  if (!is("refuse-binaries"))
    return real.clCreateProgramWithBinary(context, count, list, lengths, binaries, statuses, code);
  *code = static_cast<cl_int>(number());
  return nullptr;
}

cl_int write(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset, std::size_t bytes,
             const void* from, cl_uint waits, const cl_event* list, cl_event* event) {
  if (is("fail-write") && ++writes == number()) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return real.clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, from, waits, list, event);
}

bool is_on_second_device(cl_command_queue queue) {
  cl_device_id device = nullptr;
  real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, nullptr);
  return device == devices[1];
}

// Whether this process has the device, which it then keeps until it ends.
bool holds_device() {
  static const bool held =
      flock(open("device.lock", O_CREAT | O_RDWR | O_CLOEXEC, 0600), LOCK_EX | LOCK_NB) == 0;
  return held;
}

bool is_worker() {
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && std::ifstream(std::string(folder) + "/request").is_open();
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* list,
              cl_event* event) {
  std::size_t items = 1;
  for (cl_uint axis = 0; axis < rank; ++axis) {
    if (global[axis] == 0) return CL_INVALID_GLOBAL_WORK_SIZE;  // as before OpenCL 2.1
    if (local != nullptr) items *= local[axis];
  }
  if (local != nullptr && is("flat-groups") && (local[0] > 1024 || items != local[0]))
    return CL_INVALID_WORK_ITEM_SIZE;
  if ((is("small-groups") || is("small-kernel-groups")) && items > 16) return CL_INVALID_WORK_GROUP_SIZE;
  last_group = items;
  if (is("one-process-at-a-time") && !holds_device()) return CL_OUT_OF_RESOURCES;
  if (std::getenv("POLYKERN_FAKE_EXCLUSIVE") != nullptr && is_worker()) return CL_OUT_OF_RESOURCES;
  if (is("fail-launch") && ++launches == number()) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (is("intel") && number() == 1) return CL_OUT_OF_RESOURCES;
  if (is("fail-second-device") || is("fail-second-device-first")) {
    if (is_on_second_device(queue) && ++launches >= number()) return CL_OUT_OF_RESOURCES;
    // Or the first device might finish all the work before the second had failed.
    while (!is_on_second_device(queue) && launches < number()) {
      usleep(1000);
      if (is("fail-second-device")) break;  // work in rounds needs the first device to go on
    }
  }
  if (is("signal-handlers") && ++launches == 1) kill(getpid(), SIGINT);
  if (is("crash-second-device") && is_on_second_device(queue)) std::abort();
  const bool fails_late = (is("fail-event") || is("watchdog")) && ++launches == number();
  if (is("fail-on-source") && is_marked(kernel)) return CL_OUT_OF_RESOURCES;
  if (!fails_late && !is("skip-kernels") && !(is("skip-on-source") && is_marked(kernel)))
    return real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, waits, list, event);
  const cl_int code = real.clEnqueueMarkerWithWaitList(queue, waits, list, event);
  if (fails_late && event != nullptr) real.clRetainEvent(failed_event = *event);
  return code;
}

cl_int event_info(cl_event event, cl_event_info key, std::size_t room, void* place, std::size_t* size) {
  if (event != failed_event || key != CL_EVENT_COMMAND_EXECUTION_STATUS)
    return real.clGetEventInfo(event, key, room, place, size);
  reset = is("watchdog");
  return Reply{room, place, size}(cl_int{reset ? CL_OUT_OF_RESOURCES : CL_MEM_OBJECT_ALLOCATION_FAILURE});
}

cl_int finish(cl_command_queue queue) {
  if (reset) hang();
  return real.clFinish(queue);
}

cl_int profiling_info(cl_event event, cl_profiling_info key, std::size_t room, void* place,
                      std::size_t* size) {
  if (is("clock-unwritten")) return CL_SUCCESS;
  if (is("clock-constant")) return Reply{room, place, size}(cl_ulong{key});  // as Mesa does: 1 ns for all
  if (is("clock-by-group"))  // a launch takes 10 ns for each item of a group
    return Reply{room, place, size}(cl_ulong{1000 + (key == CL_PROFILING_COMMAND_END ? 10 * last_group : 0)});
  cl_ulong time = 0;
  if (is("clock-reversed"))
    key = key == CL_PROFILING_COMMAND_START ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START;
  real.clGetEventProfilingInfo(event, key, sizeof time, &time, nullptr);
  return Reply{room, place,
               size}(is("clock-scaled") && key == CL_PROFILING_COMMAND_END ? time * number() : time);
}

cl_int release_context(cl_context context) {
  if (exited) std::abort();
  return real.clReleaseContext(context);
}

void leave_little_address_space() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * sysconf(_SC_PAGESIZE) + (100 << 20), RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

cl_platform_id altered_pocl() {
  const auto find = reinterpret_cast<void* (*)(const char*)>(
      dlsym(dlopen(kPocl, RTLD_NOW), "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
  const auto address = reinterpret_cast<std::uintptr_t>(&table);
  const std::uintptr_t slack = address % sysconf(_SC_PAGESIZE);
  mprotect(reinterpret_cast<void*>(address - slack), slack + sizeof table, PROT_READ | PROT_WRITE);
  real = table;
  real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  table.clGetDeviceInfo = device_info;
  table.clGetKernelWorkGroupInfo = group_info;
  table.clCreateBuffer = create_buffer;
  table.clCreateProgramWithSource = from_source;
  table.clBuildProgram = build;
  table.clCreateProgramWithBinary = from_binary;
  table.clEnqueueWriteBuffer = write;
  table.clEnqueueNDRangeKernel = launch;
  table.clGetEventInfo = event_info;
  table.clFinish = finish;
  table.clGetEventProfilingInfo = profiling_info;
  table.clReleaseContext = release_context;
  std::atexit([] { exited = true; });
  if (is("signal-handlers")) std::signal(SIGINT, [](int) { std::abort(); });
  if (is("little-address-space")) leave_little_address_space();
  return platform;
}

cl_int empty_platform_info(cl_platform_id /*platform*/, cl_platform_info key, std::size_t room, void* place,
                           std::size_t* size) {
  return Reply{room, place, size}.text(key == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                       : key == CL_PLATFORM_VERSION  ? "OpenCL 1.2 fake"
                                                                     : "rusticl");
}

cl_platform_id empty_platform() {
  static cl_icd_dispatch table{};
  static cl_icd_dispatch* platform = &table;
  table.clGetPlatformInfo = empty_platform_info;
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*) -> cl_int {
    if (is("clash") && dlopen(kPocl, RTLD_NOW | RTLD_NOLOAD) != nullptr) std::abort();
    return CL_DEVICE_NOT_FOUND;  // and the count stays unwritten
  };
  return reinterpret_cast<cl_platform_id>(&platform);
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (is("crash-in-listing")) std::raise(SIGSEGV);
  if (is("exit-in-listing")) std::exit(0);
  if (is("hang-in-listing")) hang();
  static cl_platform_id platform = is("empty") || is("clash") ? empty_platform() : altered_pocl();
  if (room != 0) *platforms = platform;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id platform, cl_platform_info key, std::size_t room, void* place,
                     std::size_t* size) {
  return (*reinterpret_cast<cl_icd_dispatch**>(platform))
      ->clGetPlatformInfo(platform, key, room, place, size);
}

}  // namespace
}  // namespace polykern::fake

extern "C" void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
    return reinterpret_cast<void*>(polykern::fake::list_platforms);
  return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(polykern::fake::platform_info)
                                                     : nullptr;
}
