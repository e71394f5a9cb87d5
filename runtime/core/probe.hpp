#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runtime/core/driver.hpp"
#include "runtime/core/program_cache.hpp"
#include "runtime/os/process.hpp"

// Tries drivers in a worker, before this process trusts them.
namespace polykern::core {

struct Task;

/// What became of a process that listed the devices of some drivers.
struct DriverVerdict {
  std::string failure;     ///< Such as "crashed (Aborted)"; empty if it lived.
  std::string load_error;  ///< Why a library does not load. A loader drops such a driver without a word.
  std::vector<std::string> files;  ///< The libraries, where they were found.
  std::vector<std::string> devices;
};

/// How to list a back end's devices without meeting a broken driver.
struct Screening {
  std::vector<Problem> problems;
  bool leave_out = false;  ///< The whole back end.
  os::Variables variables;
  std::shared_ptr<os::ScratchFolder> folder;  ///< What the variables point to.
};

class Prober {
 public:
  explicit Prober(const RuntimeOptions& options);

  /// The remembered verdict while the libraries' files are the same, else a new one. `isolate` is given a
  /// folder, and returns the variables under which the back end loads only those libraries.
  using Isolate = std::function<os::Variables(const std::filesystem::path&)>;
  DriverVerdict verdict(const std::string& backend, const std::vector<std::string>& libraries,
                        const Isolate& isolate = {}) const;
  /// For a back end with one driver, or none if the path is empty.
  Screening screen_whole(const std::string& backend, const std::filesystem::path& library) const;
  void forget() const;

 private:
  RuntimeOptions options_;
  ProgramCache verdicts_;
  double seconds_;
};

/// The worker's side of `Prober::verdict`, once it has listed the devices.
nlohmann::ordered_json probe_task(const Task& task, const Discovery& found);

Discovery discover_after(const Screening& screening, const std::function<Discovery()>& discover);

}  // namespace polykern::core
