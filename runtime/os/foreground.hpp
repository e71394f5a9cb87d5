#pragma once

#include <memory>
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

  /// Throws UnsupportedError on Windows, which has neither the driver nor the recorder to run it with.
  Foreground();

  // Both throw std::system_error if the program cannot be started.

  [[noreturn]] void replace_process(const std::vector<std::string>& words, const Variables& variables) const;
  /// Meanwhile interrupts go to the program, and a stop sends it SIGTERM.
  Ending run(const std::vector<std::string>& words, const Variables& variables,
             const std::stop_token& stop) const;

 private:
  struct Inheritance;
  std::shared_ptr<const Inheritance> inherited_;
};

}  // namespace polykern::os
