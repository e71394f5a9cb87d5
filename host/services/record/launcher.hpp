#pragma once

#include <polykern/exec.hpp>

#include "runtime/os/foreground.hpp"
#include "runtime/os/process.hpp"

namespace polykern::services {

/// Starts a job's program with its OpenCL loader pointed at polykern's driver or the recorder. If this
/// process is itself being recorded, the program is too.
class Launcher {
 public:
  /// Finds the job's device. Throws InputError or UnsupportedError before anything runs.
  Launcher(const ProgramJob& job, const Monitor& monitor);

  /// The chosen device's, if there is one.
  const Machine& machine() const { return machine_; }

  // Both throw ProgramNotStarted.

  [[noreturn]] void replace_process() const;
  /// With the recorder's variable for a profile or a capture set to that folder.
  ProgramExit record(const char* variable, const std::filesystem::path& folder) const;

 private:
  void choose_device();
  std::filesystem::path vendors_folder_for(const std::string& library) const;
  os::Variables variables(bool records) const;
  [[noreturn]] void refuse_start(const std::system_error& error) const;

  const ProgramJob& job_;
  const Monitor& monitor_;
  os::Foreground foreground_;
  Machine machine_;
  std::vector<std::string> drivers_;
  std::string only_device_;  // for the recorder
  os::Variables for_own_driver_;
  mutable std::optional<os::ScratchFolder> uncached_vendors_;
};

}  // namespace polykern::services
