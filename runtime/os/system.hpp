#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace polykern::os {

/// The first number after `label` in a /proc or /sys file, or `otherwise`.
std::uint64_t number_in(const char* path, std::string_view label, std::uint64_t otherwise);

/// The variable's value; empty if it is not set.
std::string environment(const char* name);

/// polykern's folders under $XDG_CACHE_HOME and $XDG_CONFIG_HOME; empty if the user has no home.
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
