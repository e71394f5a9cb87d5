#include <algorithm>
#include <array>
#include <polykern/runtime.hpp>

namespace polykern {

std::string_view name_of(DeviceType type) {
  constexpr std::array kNames{"cpu", "gpu", "accelerator", "other"};
  return kNames.at(static_cast<std::size_t>(type));
}

bool DeviceInfo::has_extension(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

bool same_hardware(const DeviceInfo& first, const DeviceInfo& second) {
  if (first.id == second.id) return true;
  // The address comes first: some drivers build the UUID from the model alone, so identical cards share it.
  // Partitions and tiles share an address, and only a vendor's own drivers agree on their UUIDs.
  if (!first.pci_address.empty() && !second.pci_address.empty()) {
    const bool uuids_compare =
        !first.uuid.empty() && !second.uuid.empty() && first.platform == second.platform;
    return first.pci_address == second.pci_address && (!uuids_compare || first.uuid == second.uuid);
  }
  if (!first.uuid.empty() && first.uuid == second.uuid) return true;
  return first.type == DeviceType::cpu && second.type == DeviceType::cpu;
}

}  // namespace polykern
