#pragma once

#include <optional>

#include "host/io/settings.hpp"
#include "runtime/os/process.hpp"

namespace polykern::cli::kernel {

/// A pipe can be read once, and only by this process, but every worker reads the arguments. So this saves
/// each piped argument in a file that lasts as long as it does, and points the flags there.
class PipedInputs {
 public:
  explicit PipedInputs(io::Settings& flags);

 private:
  std::optional<os::ScratchFolder> folder_;
};

}  // namespace polykern::cli::kernel
