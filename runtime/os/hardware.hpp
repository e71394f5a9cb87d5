#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What the system knows of GPUs, whatever the drivers say. `root` is "/", or a copy of another Linux
// machine's files.
namespace polykern::os {

struct PciGpu {
  std::string address;
  std::string vendor;         ///< "NVIDIA", "AMD" or "Intel". Others, such as a server's BMC, cannot compute.
  std::string kernel_driver;  ///< Empty if none is bound.
};
std::vector<PciGpu> pci_gpus(const std::filesystem::path& root);

struct DeviceNode {
  std::filesystem::path path;
  bool accessible = false;
  std::string group;
  bool group_has_access = false;
};
std::vector<DeviceNode> gpu_nodes(const std::filesystem::path& root);

}  // namespace polykern::os
