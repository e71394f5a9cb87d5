#pragma once

#include "host/bench/result.hpp"
#include "host/bench/sampling.hpp"

namespace polykern::bench {

/// One row of a benchmark: polykern on a team, or a peer on a device.
struct Entrant {
  Team team;
  CallOptions options;
  const Peer* peer = nullptr;
};

/// Verifies each entrant's answer, then times those that were right. Only `Cancelled` and `InputError`
/// escape: any other failure is a status.
std::vector<Result> measure(const Workload& workload, Problem& problem, const std::vector<Entrant>& entrants,
                            const SamplingPlan& plan);

/// Who does what, with nothing measured yet.
Result blank_result(const Workload& workload, const Problem& problem, const Entrant& entrant);

}  // namespace polykern::bench
