#pragma once

#include <polykern/workload.hpp>

#include "host/services/bench/sampling.hpp"

namespace polykern::services {

/// One row of a benchmark: polykern on a team, or a peer on a device.
struct Entrant {
  Team team;
  CallOptions options;
  const Peer* peer = nullptr;
};

/// Verifies each entrant's answer, then times those that were right. Only `Cancelled` and `InputError`
/// escape: any other failure is a status.
std::vector<Result> measure(const std::string& workload, const Case& one,
                            const std::vector<Entrant>& entrants, const SamplingPlan& plan);

/// An entrant, and the case that it runs.
struct Trial {
  const Case& one;
  Entrant entrant;
};

/// As `measure`, but it spends the budget on back-to-back calls, takes only a few kernel times, and times no
/// transfers.
std::vector<Result> measure_calls(const std::string& workload, const std::vector<Trial>& trials,
                                  const SamplingPlan& plan);

/// Call these in a catch block. InputError and Cancelled are no failure of a device, so they are rethrown.
void rethrow_unless_failure(const std::exception& error);
Status status_after(const std::exception& error);

/// Fills the outputs with garbage, so that an earlier answer cannot stand in for one that a run fails to
/// write.
void spoil_outputs(const Case& one, const Team& team);
std::string describe_mismatch(std::string_view workload, std::string_view variant, const Team& team,
                              const Verdict& verdict);

/// A result with its names filled in, and nothing measured yet.
Result blank_result(const std::string& workload, const Case& one, const Entrant& entrant);

}  // namespace polykern::services
