#include "runtime/os/hardware.hpp"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include "runtime/os/files.hpp"

namespace polykern::os {
namespace {

namespace fs = std::filesystem;

std::string first_word(const fs::path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

}  // namespace

std::vector<PciGpu> pci_gpus(const fs::path& root) {
  constexpr std::string_view kDisplayClass = "0x03";
  constexpr std::string_view kAcceleratorClass = "0x12";
  const std::map<std::string, std::string> vendors{
      {"0x10de", "NVIDIA"}, {"0x1002", "AMD"}, {"0x8086", "Intel"}};
  std::vector<PciGpu> gpus;
  for (const fs::path& device : entries_of(root / "sys/bus/pci/devices")) {
    const std::string kind = first_word(device / "class");
    const auto vendor = vendors.find(first_word(device / "vendor"));
    if (vendor == vendors.end()) continue;
    if (!kind.starts_with(kDisplayClass) && !(kind.starts_with(kAcceleratorClass) && vendor->second == "AMD"))
      continue;
    std::error_code unbound;
    gpus.push_back(
        {device.filename(), vendor->second, fs::read_symlink(device / "driver", unbound).filename()});
  }
  return gpus;
}

std::vector<DeviceNode> gpu_nodes(const fs::path& root) {
  constexpr mode_t kGroupAccess = S_IRGRP | S_IWGRP;
  std::vector<fs::path> paths = entries_of(root / "dev");
  std::ranges::copy(entries_of(root / "dev/dri"), std::back_inserter(paths));
  std::vector<DeviceNode> nodes;
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    const bool is_nvidia = name.starts_with("nvidia") && name != "nvidia-modeset";
    struct stat status{};
    if (!(is_nvidia || name == "kfd" || name.starts_with("renderD")) || stat(path.c_str(), &status) != 0 ||
        S_ISDIR(status.st_mode))
      continue;
    const group* owner = getgrgid(status.st_gid);
    // For root, access() allows even a node that is closed to everyone.
    nodes.push_back({path, (status.st_mode & ACCESSPERMS) != 0 && access(path.c_str(), R_OK | W_OK) == 0,
                     owner != nullptr ? owner->gr_name : std::to_string(status.st_gid),
                     (status.st_mode & kGroupAccess) == kGroupAccess});
  }
  return nodes;
}

}  // namespace polykern::os
