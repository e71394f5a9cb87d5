// The names by which tuning entries select AMD's and Intel's GPUs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace polykern::opencl {

/// "gfx1201" from Mesa's "AMD Radeon RX 9070 (radeonsi, gfx1201, ...)". Empty if the name has none.
inline std::string amd_architecture(std::string_view device_name) {
  const std::size_t start = device_name.find("gfx");
  if (start == std::string_view::npos) return {};
  const std::size_t end = device_name.find_first_not_of("0123456789abcdef", start + 3);
  return std::string(device_name.substr(start, end - start));
}

/// The family of a CL_DEVICE_IP_VERSION_INTEL, as ocloc spells it. Empty for 0.
inline std::string intel_architecture(std::uint32_t ip_version) {
  // Older drivers put the major number at bit 16 rather than 22, and count the releases of 12 differently.
  const bool is_old = ip_version >> 22 == 0;
  const std::uint32_t major = ip_version >> (is_old ? 16 : 22);
  const std::uint32_t release = ip_version >> (is_old ? 8 : 14) & 0xff;
  if (major == 0) return {};
  if (major < 12) return "gen" + std::to_string(major);
  if (major > 12) return "xe" + std::to_string(major / 10);
  if (release < (is_old ? 5U : 50U)) return "gen12lp";
  if (release == (is_old ? 5U : 50U)) return "xe-hp";
  if (is_old) return release == 8 ? "xe-hpc" : "xe-hpg";
  return release < 60 ? "xe-hpg" : release < 70 ? "xe-hpc" : "xe-lpg";
}

}  // namespace polykern::opencl
