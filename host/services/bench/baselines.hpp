#pragma once

#include <polykern/workload.hpp>

// Baselines on the host.
//
// Memory-bound work has no vendor's library to compare with, so its peers are a threaded copy of one input,
// and for reductions a bare loop of loads over all of them.
namespace polykern::services {

std::vector<Peer> baseline_peers();

/// A baseline does other work than the case that it stands beside, so it has its own rate and its own check.
bool is_baseline(const Peer* peer);
Work work_of_baseline(const Peer& peer, const PeerTask& task);
Verdict verify_baseline(const Peer& peer, const PeerTask& task);

/// The time that some threads take over a fixed bit of arithmetic. It rises when another process uses the
/// cores.
double pace_seconds(unsigned threads);

}  // namespace polykern::services
