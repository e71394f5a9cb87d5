#pragma once

#include "host/services/compare/comparison.hpp"

// A user's kernel in a worker process, where it may crash or hang.

namespace polykern::services {

struct Outcome {
  Result result;  ///< Its `details` have the registers and local memory, where the driver tells.
  std::exception_ptr failure;
  std::vector<Output> outputs;
  std::string source_digest;
};

struct IsolatedRun {
  bool twin = false;            ///< Runs the kernel of the job's `cuda` file.
  double sampling_seconds = 0;  ///< With 0 it runs once, to have its outputs saved.
};

/// Throws InputError and Cancelled. Any other error is the outcome's `failure`, and its result's status.
Outcome run_isolated(const Team& team, const KernelJob& job, const IsolatedRun& how, const Monitor& monitor);

struct IsolatedJob {
  Team team;
  KernelJob job;
  IsolatedRun how;

  /// "cuda:0", or "cuda:0 (twin)".
  std::string label() const { return team.id() + (how.twin ? " (twin)" : ""); }
};

/// As `run_isolated` for each. Only one runs at a time, and they take turns at sampling, so that drift
/// affects all alike. `on_outcome` hears of each, in order.
void run_in_turns(const std::vector<IsolatedJob>& jobs, const Monitor& monitor,
                  const std::function<void(const IsolatedJob&, Outcome)>& on_outcome);

}  // namespace polykern::services
