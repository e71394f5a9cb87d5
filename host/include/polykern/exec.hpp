#pragma once

#include <polykern/results.hpp>

// Whole OpenCL programs, unmodified. docs/guides/recording.md describes how they are run.

namespace polykern {

struct ProgramJob {
  std::vector<std::string> words;  ///< The program, which is looked for on PATH, and its arguments.
  /// A selector for the only device that it sees. If empty, it sees what it would by itself.
  std::string device{};
  /// For finding that device. `threads` and `memory_limit` go to polykern's own driver.
  RuntimeOptions options{};
  bool as_gpu =
      false;  ///< `openmp` or `serial` says that it is a GPU, for a program that takes no other device.
};

struct ProgramExit {
  int status = 0;        ///< As a shell gives it: 128 plus the signal, if one ended the program.
  std::string signal{};  ///< Such as "Segmentation fault".
  double seconds = 0;
};

class POLYKERN_API ProgramNotStarted : public InputError {
 public:
  ProgramNotStarted(const std::string& message, int code) : InputError(message), status(code) {}

  int status;  ///< As a shell gives it: 127 if the program was not found, else 126.
};

/// Replaces this process with the program. It returns only by throwing.
[[noreturn]] POLYKERN_API void exec(const ProgramJob& job, const Monitor& monitor = {});

}  // namespace polykern
