#include "runtime/os/hardware.hpp"

#include "runtime/os/windows/api.hpp"
// After windows.h.
#include <fmt/core.h>
#include <setupapi.h>

#include <array>
#include <map>

#include "runtime/os/installation.hpp"

namespace polykern::os {
namespace {

constexpr GUID kDisplayClass{0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
constexpr GUID kSoftwareComponentClass{
    0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0xc9, 0xc8}};

struct PresentDevice {
  std::string hardware_id;  // such as PCI\VEN_10DE&DEV_2684
  std::string service;
  std::string driver_key;  // under Control\Class
  std::string pci_address;
};

std::vector<PresentDevice> present_devices(const GUID& kind) {
  std::vector<PresentDevice> devices;
  const HDEVINFO all = SetupDiGetClassDevsW(&kind, nullptr, nullptr, DIGCF_PRESENT);
  if (all == INVALID_HANDLE_VALUE) return devices;
  SP_DEVINFO_DATA device{.cbSize = sizeof device};
  const auto read = [&](DWORD property, auto value) {
    SetupDiGetDeviceRegistryPropertyW(all, &device, property, nullptr, reinterpret_cast<BYTE*>(&value),
                                      sizeof value, nullptr);
    return value;
  };
  const auto text = [&](DWORD property) {
    return narrow(read(property, std::array<wchar_t, 2048>{}).data());
  };
  for (DWORD index = 0; SetupDiEnumDeviceInfo(all, index, &device) != 0; ++index) {
    const DWORD slot = read(SPDRP_ADDRESS, DWORD{});
    devices.push_back(
        {text(SPDRP_HARDWAREID), text(SPDRP_SERVICE), text(SPDRP_DRIVER),
         fmt::format("0000:{:02x}:{:02x}.{:x}", read(SPDRP_BUSNUMBER, DWORD{}), slot >> 16, slot & 0xFFFF)});
  }
  SetupDiDestroyDeviceInfoList(all);
  return devices;
}

// Each value's name is a library. The loader starts those whose data is the number 0.
void add_khronos_drivers(std::vector<RegistryDriver>& drivers) {
  const std::string name = R"(SOFTWARE\Khronos\OpenCL\Vendors)";
  HKEY key = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, wide(name).c_str(), 0, KEY_READ, &key) != ERROR_SUCCESS) return;
  std::wstring library(16384, L'\0');  // the longest that a name can be
  for (DWORD index = 0;; ++index) {
    auto length = static_cast<DWORD>(library.size());
    if (RegEnumValueW(key, index, library.data(), &length, nullptr, nullptr, nullptr, nullptr) !=
        ERROR_SUCCESS)
      break;
    DWORD is_off = 1;
    DWORD bytes = sizeof is_off;
    RegGetValueW(key, nullptr, library.c_str(), RRF_RT_REG_DWORD, nullptr, &is_off, &bytes);
    if (length != 0)
      drivers.push_back({narrow({library.data(), length}), "HKLM\\" + name, false, is_off == 0});
  }
  RegCloseKey(key);
}

}  // namespace

std::vector<PciGpu> pci_gpus(const std::filesystem::path&) {
  const std::map<std::string, std::string> vendors{
      {"PCI\\VEN_10DE", "NVIDIA"}, {"PCI\\VEN_1002", "AMD"}, {"PCI\\VEN_8086", "Intel"}};
  std::vector<PciGpu> gpus;
  for (const PresentDevice& device : present_devices(kDisplayClass)) {
    const auto vendor = vendors.find(device.hardware_id.substr(0, device.hardware_id.find('&')));
    if (vendor != vendors.end()) gpus.push_back({device.pci_address, vendor->second, device.service});
  }
  return gpus;
}

std::vector<DeviceNode> gpu_nodes(const std::filesystem::path&) { return {}; }

// The places that cl_khr_icd gives for Windows.
std::vector<RegistryDriver> registry_drivers() {
  std::vector<RegistryDriver> drivers;
  for (const GUID& kind : {kDisplayClass, kSoftwareComponentClass}) {
    for (const PresentDevice& device : present_devices(kind)) {
      const std::string key = R"(SYSTEM\CurrentControlSet\Control\Class\)" + device.driver_key;
      const std::string library = registry_text(HKEY_LOCAL_MACHINE, wide(key).c_str(), L"OpenCLDriverName");
      if (!library.empty()) drivers.push_back({library, "HKLM\\" + key, true});
    }
  }
  add_khronos_drivers(drivers);
  return drivers;
}

}  // namespace polykern::os
