#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "runtime/core/json.hpp"

// What the recorder writes for `capture`, before it is turned into the documented folder. It knows no
// kernel's signature, so it writes down what it saw. Structs are stored as CBOR, since a source need not be
// UTF-8.
namespace polykern::recording {

/// The files in the staging folder.
constexpr const char* kRequestFile = "request";
constexpr const char* kBudgetFile = "budget";    ///< The bytes used so far, by all processes.
constexpr const char* kLaunchedFolder = "seen";  ///< A file for each kernel that was launched, with its name.
constexpr const char* kLaunchesFolder =
    "launches";  ///< A folder for each, made by the process that takes it.
constexpr const char* kLaunchFile = "launch";

enum class Moment { before, after };

/// In a launch's folder. It exists once the arguments of that moment are all written.
inline std::filesystem::path marker_file(Moment moment) {
  return moment == Moment::before ? "before" : "after";
}
inline std::filesystem::path argument_file(Moment moment, std::size_t index) {
  return marker_file(moment).concat('.' + std::to_string(index));
}

struct Request {
  std::vector<std::string> kernels;  ///< Empty for all.
  std::vector<std::uint64_t> launches;
  std::uint64_t size_limit = 0;
  std::string sources;  ///< A folder with a SeenProgram for each binary that was handed out, under its hash.
};
POLYKERN_JSON(Request, kernels, launches, size_limit, sources)

/// One source, as it was compiled.
struct SeenUnit {
  std::string source;
  std::string options;
  std::string folder;  ///< The working folder.
  /// By absolute path. Those given to clCompileProgram are under kEmbeddedFolder.
  std::map<std::string, std::string> headers;
};
POLYKERN_JSON(SeenUnit, source, options, folder, headers)
constexpr const char* kEmbeddedFolder = "/<embedded>";

struct SeenProgram {
  enum class Origin { source, binary, other };
  Origin origin = Origin::other;  ///< Only `source` has units.
  std::vector<SeenUnit> units;
};
POLYKERN_JSON(SeenProgram, origin, units)

struct SeenArgument {
  enum class Kind { unset, bytes, no_value, buffer, image, shared_memory };
  Kind kind = Kind::unset;
  std::string value;    ///< What clSetKernelArg was given, even if that is a handle.
  std::string sampler;  ///< If the value is a sampler's handle, its modes as a KernelJob spells them.
  std::uint64_t size = 0;
  std::uint64_t allocation = 0;  ///< Equal for arguments in one buffer,
  std::uint64_t offset = 0;      ///< where this one starts here.
  std::size_t stored_as = 0;     ///< The first argument with the same memory object, which has the files.
  bool is_writable = false;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  std::vector<std::size_t> region;  ///< Of an image, as clEnqueueReadImage takes it.
};
POLYKERN_JSON(SeenArgument, kind, value, sampler, size, allocation, offset, stored_as, is_writable,
              channel_order, channel_type, region)

struct SeenLaunch {
  std::string kernel;
  std::uint64_t number = 0;  ///< Among that kernel's launches, from 1.
  std::uint64_t time = 0;    ///< On the steady clock.
  std::string device, platform, version;
  std::string extensions;  ///< And its features of OpenCL C, which are macros too.
  std::vector<std::size_t> global, local, offset;
  SeenProgram program;
  std::vector<SeenArgument> arguments;
  std::uint64_t bytes = 0;  ///< What its arguments take, before and after.
  bool is_over_limit = false;
  std::string failure;  ///< Why the arguments could not be read or written.
};
POLYKERN_JSON(SeenLaunch, kernel, number, time, device, platform, version, extensions, global, local, offset,
              program, arguments, bytes, is_over_limit, failure)

inline std::string to_cbor(const core::Json& json) {
  std::string bytes;
  core::Json::to_cbor(json, bytes);
  return bytes;
}

}  // namespace polykern::recording
