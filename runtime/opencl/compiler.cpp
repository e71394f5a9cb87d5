#include <fmt/core.h>

#include <algorithm>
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

// NVIDIA's OpenCL targets sm_90, where the instructions of sm_90a are rejected. A kernel prefixes each with
// this PTX comment. The binary is PTX text, so `retargeted` removes the marks and changes the target.
constexpr std::string_view kSpecificMark = "//polykern:specific";
// The rest of such a comment's line moves from the kernel's body to the end of its header.
constexpr std::string_view kDirectiveMark = "//polykern:directive";

// Drivers compile with LLVM, which crashes or hangs when an allocation fails. PoCL needs about this much
// address space to compile a small program, and to make its binary.
constexpr std::size_t kRoomToCompile = 192 * core::kMiB;
constexpr std::size_t kRoomForBinary = 512 * core::kMiB;

// Set once an exception has unwound through a driver's compiler, which leaves its locks held.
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
                    device, describe_bytes(kRoomToCompile), request.name, describe_bytes(left)));
  }
}

bool is_nvidia(const DeviceInfo& info) { return info.has_extension("cl_nv_device_attribute_query"); }

std::string text_of(const core::BuildRequest& request) {
  return std::string(request.exact_arithmetic ? kExactPreamble : "") +
         source::define_lines(request.options.defines) + request.text;
}

// PoCL 3.1 aborts if two of its devices run one build of a kernel at once, so each gets a build of its own.
std::string per_device_option(const DeviceInfo& info) {
  return core::is_pocl(info) ? " -DPOCL_DEVICE=" + info.id.substr(info.id.find(':') + 1) : "";
}

std::string binary_of(const cl::Program& program) {
  cl_int code = CL_SUCCESS;
  const cl::Program::Binaries binaries = program.getInfo<CL_PROGRAM_BINARIES>(&code);
  // One for each device of the context. Only an adopted context can have several.
  if (code != CL_SUCCESS || binaries.size() != 1) return {};
  return {binaries[0].begin(), binaries[0].end()};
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
  for (std::size_t mark = 0; (mark = ptx.find(kDirectiveMark)) != std::string::npos;) {
    const std::string line = ptx.substr(mark, ptx.find('\n', mark) - mark);
    const std::size_t body = ptx.find('{', ptx.rfind(".entry", mark));
    if (body > mark) throw BuildError("a PTX directive is outside any kernel");
    ptx.erase(mark, line.size()).insert(body, line.substr(kDirectiveMark.size()) + "\n");
  }
  return ptx;
}

// Zero if the query fails.
template <cl_kernel_work_group_info Key>
auto group_info(const cl::Kernel& kernel, const cl::Device& device) {
  decltype(kernel.getWorkGroupInfo<Key>(device)) value{};
  kernel.getWorkGroupInfo(device, Key, &value);
  return value;
}

class Module final : public core::Module {
 public:
  Module(cl::Program program, cl::Device device, const DeviceInfo& info, std::string label,
         core::PtxasReport report)
      : program_(std::move(program)),
        device_(std::move(device)),
        info_(info),
        label_(std::move(label)),
        report_(std::move(report)) {}

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names = core::split(query<CL_PROGRAM_KERNEL_NAMES>(program_), ';');
    std::erase(names, "");
    std::erase(names, core::kIdleKernel);
    return names;
  }

  std::unique_ptr<core::Entry> entry(const std::string& name) const override {
    cl_int code = CL_SUCCESS;
    auto entry = std::make_unique<Entry>();
    const cl::Kernel& kernel = entry->kernel = cl::Kernel(program_, name.c_str(), &code);
    if (code == CL_INVALID_KERNEL_NAME) return nullptr;
    check(code, "clCreateKernel", label_);
    entry->info = {.name = name,
                   .max_group_size =
                       std::min(group_info<CL_KERNEL_WORK_GROUP_SIZE>(kernel, device_), info_.max_group_size),
                   .local_memory_bytes = group_info<CL_KERNEL_LOCAL_MEM_SIZE>(kernel, device_),
                   .private_memory_bytes = group_info<CL_KERNEL_PRIVATE_MEM_SIZE>(kernel, device_)};
    if (const auto reported = report_.kernels.find(name); reported != report_.kernels.end()) {
      entry->info.registers = reported->second.registers;
      entry->info.spilled_bytes = reported->second.spilled_bytes;
    }
    entry->parameter_count = query<CL_KERNEL_NUM_ARGS>(kernel);
    for (cl_uint index = 0; index < *entry->parameter_count; ++index)
      entry->parameter_types.push_back(core::driver_text(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)));
    const auto required = group_info<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(kernel, device_);
    if (required[0] != 0) entry->required_group = {required[0], required[1], required[2]};
    // NVIDIA's driver reports a work-group size of 256 for every kernel, but runs whatever the registers
    // allow. Its compiler checks local arrays against the hardware's limit, which is above the reported one.
    if (is_nvidia(info_)) {
      entry->info.max_group_size = info_.max_group_size;
      entry->idle = cl::Kernel(program_, core::kIdleKernel, &code);
      if (code == CL_SUCCESS) check(entry->idle.setArg(0, cl_int{0}), "clSetKernelArg", label_);
    } else {
      entry->declared_local_bytes = entry->info.local_memory_bytes;
    }
    // PoCL 5 and 6 report no local memory for any kernel, and abort when one does not fit.
    entry->knows_local_bytes = !core::is_pocl(info_) || !(info_.driver_version.starts_with("5.") ||
                                                          info_.driver_version.starts_with("6."));
    return entry;
  }

  std::string binary() const override {
    return os::address_space_left() < kRoomForBinary ? std::string() : binary_of(program_);
  }

  std::string warnings() const override { return report_.messages; }

 private:
  cl::Program program_;
  cl::Device device_;
  const DeviceInfo& info_;  // the driver's, which outlives its modules
  std::string label_;
  core::PtxasReport report_;
};

}  // namespace

std::string Driver::compiler_identity() {
  return core::joined({"opencl", info_.platform, query<CL_PLATFORM_VERSION>(platform_of(device_)), info_.name,
                       info_.api_version, info_.driver_version, core::joined(info_.extensions),
                       per_device_option(info_)});
}

core::PtxasReport Driver::build(cl::Program& program, const core::BuildRequest& request) const {
  std::string options = request.options.opencl_options + per_device_option(info_);
  if (request.exact_arithmetic)
    options += info_.f32_exact_division ? " -w -cl-fp32-correctly-rounded-divide-sqrt" : " -w";
  if (request.describes_parameters) options += " -cl-kernel-arg-info";
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  try {
    // cl::Program::build would fetch the log too, even from a compiler that is out of memory.
    code = clBuildProgram(program(), 1, &device_(), options.c_str(), nullptr, nullptr);
  } catch (const std::bad_alloc&) {
    compiler_is_stuck = true;
    program() = nullptr;  // leaked: releasing it would wait for those locks
  }
  if (code == CL_OUT_OF_HOST_MEMORY)
    throw OutOfMemoryError(
        fmt::format("the compiler of {} ran out of memory building {}", label_, request.name));
  core::PtxasReport report = core::read_ptxas_report(with_original_lines(
      core::driver_text(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)), text_of(request), info_));
  const std::string& log = report.messages;
  // NVIDIA's compiler writes invalid PTX for the argument information of a kernel that has no parameters.
  if (code != CL_SUCCESS && request.describes_parameters && core::contains(log, "Parsing error near '}'")) {
    core::BuildRequest undescribed = request;
    undescribed.describes_parameters = false;
    return build(program, undescribed);
  }
  if (code != CL_SUCCESS) {
    throw BuildError(fmt::format("{} did not build on {}: {}{}{}", request.name, label_, error_name(code),
                                 log.empty() ? "" : "\n", log));
  }
  if (!log.empty()) core::log(LogLevel::info, "building {} on {}:\n{}", request.name, label_, log);
  return report;
}

std::unique_ptr<core::Module> Driver::compile(const core::BuildRequest& request) {
  require_room_to_compile(request, label_);
  cl_int code = CL_SUCCESS;
  std::string text = text_of(request);
  if (is_nvidia(info_) && core::gets_idle_kernel(request))
    text += fmt::format("\n\n__kernel void {}(int unused) {{}}\n", core::kIdleKernel);
  cl::Program program(context_, text, /*build=*/false, &code);
  check(code, "clCreateProgramWithSource");
  core::PtxasReport report = build(program, request);
  if (request.architecture_specific) return load(request, retargeted(binary_of(program), info_.architecture));
  return std::make_unique<Module>(std::move(program), device_, info_, label_, std::move(report));
}

std::unique_ptr<core::Module> Driver::load(const core::BuildRequest& request, std::string_view binary) {
  require_room_to_compile(request, label_);
  const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
  cl_int code = CL_SUCCESS;
  cl::Program program(context_, {device_}, binaries, nullptr, &code);
  check(code, "clCreateProgramWithBinary");
  core::PtxasReport report = build(program, request);
  return std::make_unique<Module>(std::move(program), device_, info_, label_, std::move(report));
}

}  // namespace polykern::opencl
