#pragma once

#include <polykern/variant.hpp>
#include <string>
#include <vector>

namespace polykern::core {

constexpr std::size_t kLargestTuningFile = std::size_t{64} << 20;

/// "On these devices, build this user's kernel with these macros."
struct KernelTuning {
  std::string kernel;
  std::string source;  ///< A digest of its text, includes and all.
  std::vector<std::string>
      files;  ///< Where that was, to tell a source that has changed from one never tuned.
  DeviceMatch devices;
  std::map<std::string, std::string> defines;
  std::string local;
};

/// The `kernels` of a tuning file. Throws as `parse_tuning` does.
std::vector<KernelTuning> parse_kernel_tuning(std::string_view json, std::string_view origin);

}  // namespace polykern::core
