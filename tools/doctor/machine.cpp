#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <polykern/error.hpp>
#include <polykern/vector.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/program_cache.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/discovery.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/hardware.hpp"
#include "runtime/os/system.hpp"
#include "tools/doctor/findings.hpp"

namespace polykern::cli::doctor {
namespace {

constexpr std::string_view kAddition = R"(
__kernel void add(__global int* sum, __global const int* x, __global const int* y) {
  sum[get_global_id(0)] = x[get_global_id(0)] + y[get_global_id(0)];
})";

// Containers see every card of the machine on the bus, so one served card speaks for its vendor's others.
bool is_served(const os::PciGpu& gpu, const std::vector<DeviceInfo>& devices) {
  return std::ranges::any_of(devices, [&](const DeviceInfo& info) {
    const bool same_vendor = core::contains(info.vendor + info.name, gpu.vendor) ||
                             (gpu.vendor == "AMD" && core::contains(info.vendor, "Advanced Micro"));
    return info.type != DeviceType::cpu && (info.pci_address == gpu.address || same_vendor);
  });
}

std::string driver_for(const os::PciGpu& gpu) {
  if (gpu.vendor == "NVIDIA") {
    return gpu.kernel_driver == "nvidia"
               ? "sudo apt install nvidia-opencl-icd libcuda1  # or, in a container: docker run --gpus all"
               : "sudo apt install nvidia-driver nvidia-opencl-icd && sudo reboot";
  }
  const bool is_amd = gpu.vendor == "AMD";
  if (gpu.kernel_driver.empty())
    return is_amd ? "sudo apt install firmware-amd-graphics && sudo modprobe amdgpu" : "sudo modprobe i915";
  if (std::ranges::count(opencl::empty_platforms(), "rusticl") != 0)
    return fmt::format("export RUSTICL_ENABLE={}", is_amd ? "radeonsi" : "iris");
  return is_amd ? "sudo apt install mesa-opencl-icd  # or AMD's ROCm" : "sudo apt install intel-opencl-icd";
}

}  // namespace

void check_hardware(const std::vector<DeviceInfo>& devices, Findings& findings) {
  // Only the tests set this, to stand a folder in for the machine.
  const std::filesystem::path root = os::environment("POLYKERN_SYSTEM_ROOT") + '/';
  const std::vector<os::PciGpu> gpus = os::pci_gpus(root);
  if (gpus.empty()) findings.remarks.emplace_back("no GPU is to be seen on the PCI bus");
  for (const os::PciGpu& gpu : gpus) {
    if (is_served(gpu, devices)) continue;
    findings.problems.push_back(
        {fmt::format("the {} GPU at {} is served by no OpenCL or CUDA driver; its kernel driver is {}",
                     gpu.vendor, gpu.address, gpu.kernel_driver.empty() ? "not loaded" : gpu.kernel_driver),
         driver_for(gpu)});
  }
  for (const os::DeviceNode& node : os::gpu_nodes(root)) {
    if (node.accessible) continue;
    findings.problems.push_back(
        {fmt::format("this user may not open {}, whose group is {}", node.path.string(), node.group),
         node.group_has_access && node.group != "root"
             ? fmt::format("sudo usermod -aG {} \"$USER\"  # then log in again", core::shell_word(node.group))
             : "sudo setfacl -m u:\"$USER\":rw " + core::shell_word(node.path.string())});
  }
}

void check_cache(Findings& findings) {
  const std::filesystem::path folder = core::ProgramCache::default_folder();
  try {
    if (folder.empty()) throw InputError("HOME is not set");
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    const os::AtomicFile never_committed(folder / "trial", core::kMiB);
    findings.remarks.push_back(fmt::format("cache: {}, with {} programs", folder.string(),
                                           core::ProgramCache(folder).keys().size()));
  } catch (const InputError& error) {
    findings.problems.push_back(
        {fmt::format("the cache cannot be written, so every run compiles again ({})", error.what()),
         "export POLYKERN_CACHE_DIR=/a/folder/of/yours"});
  }
}

std::string try_device(const Device& device) {
  std::vector<int> values(1024);
  std::iota(values.begin(), values.end(), 1);
  const auto x = Array<int>::copy_of(values);
  try {
    Array<int> sum(x.shape());
    if (device.info().runs_kernels()) {
      core::state_of(device).driver().compile(
          {"a trial", std::string(kAddition)});  // the cache would hide a broken compiler
      device.build(kAddition)
          .kernel("add")
          .launch({.global = x.size(), .timed = true}, out(sum), in(x), in(x))
          .wait();
    } else {
      sum = add(device, x, x);
    }
    return std::ranges::equal(sum.read(), values, {}, {}, [](int value) { return 2 * value; })
               ? ""
               : "its results are wrong";
  } catch (const Error& error) {
    return error.what();
  }
}

void report(const Findings& findings, Console& console) {
  for (const std::string& remark : findings.remarks) console.print(remark + '\n');
  io::List problems;
  for (const Problem& problem : findings.problems) {
    console.print(fmt::format("\nproblem: {}\n    fix: {}\n", problem.what, problem.fix));
    problems.emplace_back(io::Record{{"what", problem.what}, {"fix", problem.fix}});
  }
  console.add({{"remarks", findings.remarks}, {"problems", problems}});
}

}  // namespace polykern::cli::doctor
