#pragma once

#include "host/bench/workload.hpp"

// Fixed work on the host, for results to be read against.
//
// Work that is bound by memory has no vendor's library to meet, so its peer is a threaded copy of one input.
namespace polykern::bench {

Peer copy_peer();
PeerTask copy_task(const AnyArray& input);

/// A copy does other work than the problem that it stands beside, so it has its own rate and its own check.
inline bool is_copy(const Peer* peer) { return peer != nullptr && peer->name == "copy"; }
Work work_of_copy(const PeerTask& task);
Verdict verify_copy(const PeerTask& task);

/// The time that some threads take over a fixed bit of arithmetic. It shows when a neighbour is taking the
/// cores.
double pace_seconds(unsigned threads);

}  // namespace polykern::bench
