#include <fmt/core.h>

#include <algorithm>
#include <polykern/process.hpp>

#include "host/services/doctor/checks.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/discovery.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/hardware.hpp"
#include "runtime/os/system.hpp"

namespace polykern::services {
namespace {

// Containers see every card of the machine on the bus, so one card with a driver counts for all of its
// vendor's.
bool is_served(const os::PciGpu& gpu, const std::vector<DeviceInfo>& devices) {
  return std::ranges::any_of(devices, [&](const DeviceInfo& info) {
    const bool same_vendor = core::contains(info.vendor + info.name, gpu.vendor) ||
                             (gpu.vendor == "AMD" && core::contains(info.vendor, "Advanced Micro"));
    return info.type != DeviceType::cpu && (info.pci_address == gpu.address || same_vendor);
  });
}

}  // namespace

void check_hardware(const std::vector<DeviceInfo>& devices, Diagnosis& diagnosis) {
  // Only the tests set this, to use a folder as the root of /sys and /dev.
  const std::filesystem::path root = os::environment("POLYKERN_SYSTEM_ROOT") + '/';
  const std::vector<os::PciGpu> gpus = os::pci_gpus(root);
  if (gpus.empty()) diagnosis.remarks.emplace_back("no GPU is to be seen on the PCI bus");
  for (const os::PciGpu& gpu : gpus) {
    if (is_served(gpu, devices)) continue;
    diagnosis.problems.push_back(
        {fmt::format("the {} GPU at {} is served by no OpenCL or CUDA driver; its kernel driver is {}",
                     gpu.vendor, gpu.address, gpu.kernel_driver.empty() ? "not loaded" : gpu.kernel_driver),
         os::advice::install_driver_for(gpu, std::ranges::count(opencl::empty_platforms(), "rusticl") != 0)});
  }
  for (const os::DeviceNode& node : os::gpu_nodes(root)) {
    if (node.accessible) continue;
    diagnosis.problems.push_back(
        {fmt::format("this user may not open {}, whose group is {}", node.path.string(), node.group),
         node.group_has_access && node.group != "root"
             ? fmt::format("sudo usermod -aG {} \"$USER\"  # then log in again", shell_word(node.group))
             : "sudo setfacl -m u:\"$USER\":rw " + shell_word(node.path.string())});
  }
}

}  // namespace polykern::services
