#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <polykern/error.hpp>

#include "runtime/core/emulators.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/opencl/build_log.hpp"
#include "runtime/opencl/driver.hpp"
#include "runtime/os/pages.hpp"

namespace polykern::opencl {
namespace {

constexpr std::string_view kExactPreamble =
    "#pragma OPENCL FP_CONTRACT OFF\n#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : "
    "enable\n#endif\n";

// NVIDIA's OpenCL targets sm_90, where the instructions of sm_90a are refused. A kernel puts each behind this
// PTX comment; the binary is PTX text, so the marks are then taken out, and the target changed.
constexpr std::string_view kSpecificMark = "//polykern:specific";

// Drivers compile with LLVM, which crashes or hangs when memory is refused. PoCL needs about this much
// address space to compile a small program, and to make its binary.
constexpr std::size_t kRoomToCompile = 192 * core::kMiB;
constexpr std::size_t kRoomForBinary = 512 * core::kMiB;

// An exception that left a driver's compiler left its locks held too.
std::atomic<bool> compiler_is_stuck{false};

void require_room_to_compile(const core::BuildRequest& request, std::string_view device) {
  if (compiler_is_stuck) {
    throw OutOfMemoryError(
        fmt::format("{} cannot be built on {}: a compiler ran out of memory earlier; restart the program",
                    request.name, device));
  }
  if (const std::uint64_t left = os::address_space_left(); left < kRoomToCompile) {
    throw OutOfMemoryError(
        fmt::format("the compiler of {} needs {} of memory to build {}, and this process's limit leaves {}: "
                    "raise it with ulimit",
                    device, core::describe_bytes(kRoomToCompile), request.name, core::describe_bytes(left)));
  }
}

std::string text_of(const core::BuildRequest& request) {
  return std::string(request.exact_arithmetic ? kExactPreamble : "") +
         source::define_lines(request.options.defines) + request.text;
}

// PoCL 3.1 aborts if two of its devices run one build of a kernel at once, so each gets a build of its own.
std::string distinction_of(const DeviceInfo& info) {
  return core::is_pocl(info) ? " -DPOCL_DEVICE=" + info.id.substr(info.id.find(':') + 1) : "";
}

std::string binary_of(cl_program program) {
  // A context has one device here, so a program has one binary.
  std::string binary(query<std::size_t>(api().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* place = binary.data();
  if (binary.empty() ||
      api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr) != CL_SUCCESS)
    return {};
  return binary;
}

std::string retargeted(std::string ptx, const std::string& architecture) {
  const std::string target = ".target " + architecture;
  const std::size_t found = ptx.find(target);
  if (found == std::string::npos)
    throw BuildError(fmt::format("the driver's binary is not PTX for {}", architecture));
  ptx.insert(found + target.size(), "a");
  for (std::size_t mark = 0; (mark = ptx.find(kSpecificMark, mark)) != std::string::npos;) {
    ptx.replace(mark, kSpecificMark.size(), kSpecificMark.size(), ' ');
  }
  return ptx;
}

class Module final : public core::Module {
 public:
  Module(ProgramHandle program, cl_device_id device, const DeviceInfo& info, std::string label)
      : program_(std::move(program)), device_(device), info_(info), label_(std::move(label)) {}

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names =
        core::split(query<std::string>(api().clGetProgramInfo, program_.get(), CL_PROGRAM_KERNEL_NAMES), ';');
    std::erase(names, "");
    return names;
  }

  std::unique_ptr<core::Entry> entry(const std::string& name) const override {
    cl_int code = CL_SUCCESS;
    auto entry = std::make_unique<Entry>();
    entry->handle.reset(api().clCreateKernel(program_.get(), name.c_str(), &code));
    if (code == CL_INVALID_KERNEL_NAME) return nullptr;
    check(code, "clCreateKernel", label_);
    cl_kernel kernel = entry->handle.get();
    const auto get = api().clGetKernelWorkGroupInfo;
    entry->info = {
        .name = name,
        .max_group_size = std::min(query<std::size_t>(get, kernel, device_, CL_KERNEL_WORK_GROUP_SIZE),
                                   info_.max_group_size),
        .local_memory_bytes = query<cl_ulong>(get, kernel, device_, CL_KERNEL_LOCAL_MEM_SIZE),
        .private_memory_bytes = query<cl_ulong>(get, kernel, device_, CL_KERNEL_PRIVATE_MEM_SIZE)};
    entry->parameter_count = query<cl_uint>(api().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < *entry->parameter_count; ++index)
      entry->parameter_types.push_back(
          query<std::string>(api().clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME));
    const auto required =
        query<std::array<std::size_t, 3>>(get, kernel, device_, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (required[0] != 0) entry->required_group = {required[0], required[1], required[2]};
    // NVIDIA's driver answers 256 for every kernel, though it runs whatever the registers allow. Its compiler
    // holds local arrays to the card's limit, which is above the one that it reports.
    if (info_.has_extension("cl_nv_device_attribute_query")) {
      entry->info.max_group_size = info_.max_group_size;
    } else {
      entry->declared_local_bytes = entry->info.local_memory_bytes;
    }
    // These report 0 for every kernel, and abort when one does not fit.
    entry->knows_local_bytes = !core::is_pocl(info_) || !(info_.driver_version.starts_with("5.") ||
                                                          info_.driver_version.starts_with("6."));
    return entry;
  }

  std::string binary() const override {
    return os::address_space_left() < kRoomForBinary ? std::string() : binary_of(program_.get());
  }

 private:
  ProgramHandle program_;
  cl_device_id device_;
  const DeviceInfo& info_;  // the driver's, which outlives its modules
  std::string label_;
};

}  // namespace

std::string Driver::compiler_identity() {
  const auto platform = ask<cl_platform_id>(device_, CL_DEVICE_PLATFORM);
  return core::joined({"opencl", info_.platform,
                       query<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_VERSION), info_.name,
                       info_.api_version, info_.driver_version, core::joined(info_.extensions),
                       distinction_of(info_)});
}

ProgramHandle Driver::build(ProgramHandle program, const core::BuildRequest& request) const {
  std::string options = request.options.opencl_options + distinction_of(info_);
  if (request.exact_arithmetic)
    options += info_.f32_exact_division ? " -w -cl-fp32-correctly-rounded-divide-sqrt" : " -w";
  if (request.describes_parameters) options += " -cl-kernel-arg-info";
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  try {
    code = api().clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  } catch (const std::bad_alloc&) {
    compiler_is_stuck = true;
    std::ignore = program.release();  // releasing it would wait for those locks
  }
  if (code == CL_OUT_OF_HOST_MEMORY)
    throw OutOfMemoryError(
        fmt::format("the compiler of {} ran out of memory building {}", label_, request.name));
  const std::string log = with_original_lines(
      query<std::string>(api().clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG),
      text_of(request), info_);
  if (code != CL_SUCCESS) {
    throw BuildError(fmt::format("{} did not build on {}: {}{}{}", request.name, label_, error_name(code),
                                 log.empty() ? "" : "\n", log));
  }
  if (!log.empty()) core::log(LogLevel::info, "building {} on {}:\n{}", request.name, label_, log);
  return program;
}

std::unique_ptr<core::Module> Driver::compile(const core::BuildRequest& request) {
  require_room_to_compile(request, label_);
  const std::string text = text_of(request);
  const char* start = text.c_str();
  const std::size_t length = text.size();
  cl_int code = CL_SUCCESS;
  ProgramHandle program(api().clCreateProgramWithSource(context_.get(), 1, &start, &length, &code));
  check(code, "clCreateProgramWithSource");
  program = build(std::move(program), request);
  if (request.architecture_specific)
    return load(request, retargeted(binary_of(program.get()), info_.architecture));
  return std::make_unique<Module>(std::move(program), device_, info_, label_);
}

std::unique_ptr<core::Module> Driver::load(const core::BuildRequest& request, std::string_view binary) {
  require_room_to_compile(request, label_);
  const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t length = binary.size();
  cl_int code = CL_SUCCESS;
  ProgramHandle program(
      api().clCreateProgramWithBinary(context_.get(), 1, &device_, &length, &start, nullptr, &code));
  check(code, "clCreateProgramWithBinary");
  return std::make_unique<Module>(build(std::move(program), request), device_, info_, label_);
}

}  // namespace polykern::opencl
