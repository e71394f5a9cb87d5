#include "runtime/os/system.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "runtime/os/linux/proc.hpp"

namespace polykern::os {
namespace {

std::filesystem::path user_folder(const char* variable, const char* under_home) {
  if (const std::string base = environment(variable); !base.empty()) {
    return std::filesystem::path(base) / "polykern";
  }
  const std::string home = environment("HOME");
  return home.empty() ? std::filesystem::path() : std::filesystem::path(home) / under_home / "polykern";
}

utsname kernel_names() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

std::uint64_t number_in(const char* path, std::string_view label, std::uint64_t otherwise) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; !label.empty() && file >> word && word != label;) {
  }
  std::uint64_t number = 0;
  return file >> number ? number : otherwise;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::filesystem::path cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

std::filesystem::path config_folder() { return user_folder("XDG_CONFIG_HOME", ".config"); }

Processor processor() {
  Processor found{.name = fmt::format("{} processor", kernel_names().machine)};
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string value = line.substr(colon + 2);
    if (line.starts_with("model name")) found.name = value;
    if (line.starts_with("vendor_id")) found.vendor = value;
    if (line.starts_with("cpu MHz")) found.clock_mhz = std::strtoul(value.c_str(), nullptr, 10);
  }
  found.cache_bytes = std::max({0L, sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE)});
  return found;
}

std::string host_name() { return kernel_names().nodename; }

std::string system_name() {
  const utsname names = kernel_names();
  return fmt::format("{} {} {}", names.sysname, names.release, names.machine);
}

}  // namespace polykern::os
