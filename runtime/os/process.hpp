#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace polykern::os {

/// Changes to the environment. An empty value removes the variable.
using Variables = std::map<std::string, std::string>;

struct Process {
  std::vector<std::string> words;  ///< The first is the program's path.
  Variables variables;
  std::filesystem::path output;  ///< Takes standard output.
  std::filesystem::path errors;  ///< Takes standard error; if empty, ours does.
  double seconds = 0;            ///< It is killed after this long.
  std::stop_token stop;
};

/// Runs a program to its end. Returns how it failed, such as "crashed (Segmentation fault)"; empty if it did
/// not. Throws UnsupportedError if it cannot be started, and Cancelled on a stop.
std::string run(const Process& process);

/// For the child: it ends when its parent does, and leaves no core file.
void bind_to_parent();

/// The program of that name on PATH; empty if there is none.
std::filesystem::path find_program(const std::string& name);

void set_variable(const std::string& name, const std::string& value);

/// Changes this process's environment for a scope, during which other threads must not read it.
class ScopedVariables {
 public:
  explicit ScopedVariables(const Variables& variables);
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;
  ~ScopedVariables();

 private:
  Variables before_;
};

/// A private folder, removed with all it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

  /// Removes every one that is alive, for a process that is about to end without running destructors.
  static void remove_all();

 private:
  std::filesystem::path path_;
};

/// Text that changes when the file is replaced or rewritten.
std::string file_identity(const std::filesystem::path& path);

}  // namespace polykern::os
