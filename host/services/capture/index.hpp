#pragma once

#include <cstdint>
#include <map>
#include <polykern/capture.hpp>

#include "runtime/core/json.hpp"

// The two kinds of index in a capture's folder, which docs/reference/formats.md describes.
namespace polykern {

POLYKERN_JSON(Capture::Skipped, kernel, launch, reason)

namespace services {

constexpr int kCaptureSchema = 1;
constexpr const char* kCaptureIndex = "capture.json";
constexpr const char* kLaunchIndex = "launch.json";

/// What its kind has no use for is empty.
struct SavedArgument {
  std::string name;
  std::string type;
  std::string kind;  ///< buffer, image, struct, value, local, sampler, null or same.
  std::string value{};
  std::string before{};
  std::string after{};
};
POLYKERN_JSON(SavedArgument, name, type, kind, value, before, after)

struct LaunchIndex {
  std::string kernel;
  std::uint64_t launch = 0;
  std::string device, platform;
  std::string source;
  std::vector<std::pair<std::string, std::string>> defines;
  std::string options;
  std::vector<std::uint64_t> global, local, offset;
  std::vector<SavedArgument> arguments;
  std::map<std::string, std::string> digests;  ///< Of each file, by name.
};
POLYKERN_JSON(LaunchIndex, kernel, launch, device, platform, source, defines, options, global, local, offset,
              arguments, digests)

}  // namespace services
}  // namespace polykern
