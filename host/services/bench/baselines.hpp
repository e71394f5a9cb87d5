#pragma once

#include <polykern/workload.hpp>

// Baselines on the host.
//
// Memory-bound work has no vendor's library to compare with, so its peer is a threaded copy of one input.
namespace polykern::services {

Peer copy_peer();

/// A copy does other work than the case that it stands beside, so it has its own rate and its own check.
inline bool is_copy(const Peer* peer) { return peer != nullptr && peer->name == "copy"; }
Work work_of_copy(const PeerTask& task);
Verdict verify_copy(const PeerTask& task);

/// The time that some threads take over a fixed bit of arithmetic. It rises when another process uses the
/// cores.
double pace_seconds(unsigned threads);

}  // namespace polykern::services
