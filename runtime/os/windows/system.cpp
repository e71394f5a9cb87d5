#include "runtime/os/system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/os/windows/api.hpp"

namespace polykern::os {
namespace {

std::filesystem::path user_folder(const char* chosen, const char* usual) {
  for (const char* variable : {chosen, usual}) {
    if (const std::string base = environment(variable); !base.empty())
      return std::filesystem::path(base) / "polykern";
  }
  return {};
}

std::size_t largest_cache_bytes() {
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(bytes /
                                                          sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  if (GetLogicalProcessorInformation(parts.data(), &bytes) == 0) return 0;
  std::size_t largest = 0;
  for (const auto& part : parts) {
    if (part.Relationship == RelationCache) largest = std::max<std::size_t>(largest, part.Cache.Size);
  }
  return largest;
}

}  // namespace

std::string environment(const char* name) {
  return narrow(text_from(
      [&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(wide(name).c_str(), text, size); }));
}

std::filesystem::path cache_folder() { return user_folder("XDG_CACHE_HOME", "LOCALAPPDATA"); }

std::filesystem::path config_folder() { return user_folder("XDG_CONFIG_HOME", "APPDATA"); }

Processor processor() {
  constexpr const wchar_t* kKey = LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)";
  DWORD clock_mhz = 0;
  DWORD bytes = sizeof clock_mhz;
  RegGetValueW(HKEY_LOCAL_MACHINE, kKey, L"~MHz", RRF_RT_REG_DWORD, nullptr, &clock_mhz, &bytes);
  std::string name = registry_text(HKEY_LOCAL_MACHINE, kKey, L"ProcessorNameString");
  name.erase(name.find_last_not_of(' ') + 1);  // AMD pads it
  return {name.empty() ? "x86_64 processor" : name,
          registry_text(HKEY_LOCAL_MACHINE, kKey, L"VendorIdentifier"), clock_mhz, largest_cache_bytes()};
}

std::string host_name() {
  std::array<wchar_t, 256> name{};
  auto length = static_cast<DWORD>(name.size());
  GetComputerNameExW(ComputerNameDnsHostname, name.data(), &length);
  return narrow(name.data());
}

// GetVersionEx would give the version that the application's manifest asks for.
std::string system_name() {
  const std::string build = registry_text(
      HKEY_LOCAL_MACHINE, LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)", L"CurrentBuildNumber");
  const bool is_wine = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
  return fmt::format("{} build {} x86_64", is_wine ? "Wine" : "Windows", build);
}

}  // namespace polykern::os
