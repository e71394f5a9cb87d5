#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace polykern::os {

/// The variable's value; empty if it is not set.
std::string environment(const char* name);

/// polykern's folders under $XDG_CACHE_HOME and $XDG_CONFIG_HOME, or else the system's usual ones; empty if
/// the user has no home.
std::filesystem::path cache_folder();
std::filesystem::path config_folder();

struct Processor {
  std::string name;
  std::string vendor;
  unsigned clock_mhz = 0;
  std::size_t cache_bytes = 0;
};
Processor processor();

std::string host_name();
/// Such as "Linux 6.1.0 x86_64".
std::string system_name();

}  // namespace polykern::os
