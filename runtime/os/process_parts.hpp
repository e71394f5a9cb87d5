#pragma once

#include "runtime/os/process.hpp"

// What each system's process.cpp supplies.
namespace polykern::os {

class RunningProgram {
 public:
  /// Throws UnsupportedError if it cannot be started.
  explicit RunningProgram(const Process& process);
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;
  ~RunningProgram();

  /// Nothing while it runs. Then, once, how it failed; empty if it did not.
  std::optional<std::string> ending();
  /// With whatever it has started.
  void kill() noexcept;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

/// The program that the path names, with the system's suffix if it lacks one; empty if there is none.
std::filesystem::path program_at(const std::filesystem::path& path);

/// A new one that only the user can enter; empty if there is nowhere to make it.
std::filesystem::path make_temporary_folder();

}  // namespace polykern::os
