#pragma once

#include <polykern/kernel_job.hpp>

#include "runtime/os/process.hpp"

namespace polykern::services {

/// A pipe can be read once, and only by this process, but every worker reads the arguments. So this saves
/// each piped argument in a file that lasts as long as it does, and points its copy of the job there.
class PipedInputs {
 public:
  explicit PipedInputs(KernelJob original);

  KernelJob job;

 private:
  std::optional<os::ScratchFolder> folder_;
};

}  // namespace polykern::services
