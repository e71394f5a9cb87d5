#pragma once

#include "host/services/compare/comparison.hpp"
#include "runtime/os/process.hpp"

// A user's kernel in a worker process, where it may crash or hang.

namespace polykern::services {

struct Outcome {
  Result result;  ///< Its `details` have the registers and local memory, where the driver tells.
  std::exception_ptr failure;
  std::vector<Output> outputs;
};

struct IsolatedRun {
  bool twin = false;            ///< Runs the kernel of the job's `cuda` file.
  double sampling_seconds = 0;  ///< With 0 it runs once, to have its outputs saved.
};

/// Throws InputError and Cancelled. Any other error is the outcome's `failure`, and its result's status.
Outcome run_isolated(const Team& team, const KernelJob& job, const IsolatedRun& how, const Monitor& monitor);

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
