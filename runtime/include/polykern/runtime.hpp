#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <polykern/device.hpp>
#include <string_view>
#include <vector>

namespace polykern {
namespace core {
class RuntimeState;
}

struct RuntimeOptions {
  /// Where built programs are kept. By default POLYKERN_CACHE_DIR, else $XDG_CACHE_HOME/polykern, else
  /// ~/.cache/polykern. An empty path keeps none.
  std::optional<std::filesystem::path> cache_folder{};
  /// The user's tuning. By default tuning.json in $XDG_CONFIG_HOME/polykern. An empty path uses none.
  std::optional<std::filesystem::path> tuning_file{};
  /// Threads for `openmp`, up to 4,096; 0 leaves it to OpenMP.
  unsigned threads = 0;
  /// The most memory to use on each OpenCL or CUDA device; 0 for what it has.
  std::size_t memory_limit = 0;
  /// Lets a device with unified memory work on host arrays in place.
  bool zero_copy = true;
  /// Surrounds device buffers with guard bytes, and checks them after each launch, which then waits.
  bool guard_zones = false;
  /// Records builds, transfers and kernels for `write_trace`.
  bool trace = false;
  /// Tries each driver in another process first, and leaves out one that crashes or hangs; see `problems`.
  bool probe_drivers = false;
  /// That process: by default the helper installed with the library. The `polykern` command will do too.
  std::filesystem::path worker{};
};

/// Why a driver or device is missing or unfit, and what to do about it.
struct Problem {
  std::string what;
  std::string fix;
};

/// A device, and the reason it was picked.
struct Choice {
  Device device;
  std::string reason;
};

/// Finds devices. A driver is loaded when a selector first needs it. Threads may share a Runtime.
class POLYKERN_API Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options = {});

  /// The device that a selector names: "opencl:1", "cuda:0", "openmp", "serial"; "opencl", "cuda", "gpu" or
  /// "cpu" for the best of that kind; part of a name; or "auto".
  Device device(std::string_view selector = "auto") const;
  /// As `device`, and also "a+b", or "together" for each piece of hardware once.
  Team team(std::string_view selector) const;
  /// The devices in a list, "a,b" or "all".
  std::vector<Device> devices(std::string_view selectors = "all") const;
  /// As `devices`, and an item may be a team: "a,a+b".
  std::vector<Team> teams(std::string_view selectors = "all") const;
  /// What "auto" picks, and why.
  Choice automatic() const;
  /// What went wrong while looking for devices.
  std::vector<Problem> problems() const;

  /// Waits for the recorded work, and writes it in Chrome's trace format. Needs RuntimeOptions::trace.
  void write_trace(const std::filesystem::path& path) const;

 private:
  std::shared_ptr<core::RuntimeState> state_;
};

/// True if two entries are one piece of hardware, such as a card seen through both OpenCL and CUDA.
POLYKERN_API bool same_hardware(const DeviceInfo& first, const DeviceInfo& second);

enum class LogLevel { off, warning, info, debug };

/// The library writes nothing to standard error until this, or POLYKERN_LOG, switches its log on.
POLYKERN_API void set_log_level(LogLevel level);

POLYKERN_API std::string_view version();

}  // namespace polykern
