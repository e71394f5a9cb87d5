#pragma once

#include <bitset>
#include <csignal>
#include <system_error>

#include "runtime/os/process.hpp"

namespace polykern::os {

/// Starts a user's program as a shell would: found on PATH, with our streams, and with the environment and
/// ignored signals that we had when this was made. So make it before any driver loads and changes those.
class Foreground {
 public:
  struct Ending {
    int status = 0;      ///< 128 plus the signal, if one ended it.
    std::string signal;  ///< Such as "Segmentation fault".
  };

  Foreground();

  // Both throw std::system_error if the program cannot be started.

  [[noreturn]] void replace_process(const std::vector<std::string>& words, const Variables& variables) const;
  /// Meanwhile interrupts go to the program, and a stop sends it SIGTERM.
  Ending run(const std::vector<std::string>& words, const Variables& variables,
             const std::stop_token& stop) const;

 private:
  int execute(char* const* words, char* const* environment) const;

  std::vector<std::string> environment_;
  std::bitset<NSIG> ignored_;
  sigset_t mask_;
};

}  // namespace polykern::os
