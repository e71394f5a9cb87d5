#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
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
  double seconds = 0;            ///< It is killed after this much waiting.
  std::stop_token stop;
};

class RunningProgram;

/// A running program. If it outlives this, it is killed, with whatever it has started.
class Child {
 public:
  /// Throws UnsupportedError if it cannot be started.
  explicit Child(Process process);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits for its end, and returns how it failed, such as "crashed (Segmentation fault)"; empty if it did
  /// not. Returns nothing if `until` holds first. Only this waiting counts against its seconds. Throws
  /// Cancelled on a stop.
  std::optional<std::string> wait(const std::function<bool()>& until);

 private:
  void kill_if_running() noexcept;

  Process process_;
  std::unique_ptr<RunningProgram> running_;  // null once it has ended
  double waited_ = 0;
};

/// Whether such a failure was somebody's doing, as by Ctrl-C, and so says nothing of the program.
bool was_ended_from_outside(const std::string& failure);

/// For the child: it ends when its parent does, and a crash leaves no core file and opens no dialog.
void bind_to_parent();

/// Whether a debugger controls this process.
bool is_being_debugged();

/// Those on PATH, but for relative ones.
std::vector<std::filesystem::path> program_folders();
/// The program at that path, or of that name on PATH; empty if there is none.
std::filesystem::path find_program(const std::filesystem::path& name);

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
