#pragma once

#include "host/bench/workload.hpp"

// Work that is bound by memory has no vendor's library to meet, so its peer is a threaded copy of one input.
namespace polykern::bench {

Peer copy_peer();
PeerTask copy_task(const AnyArray& input);

/// A copy does other work than the problem that it stands beside, so it has its own rate and its own check.
inline bool is_copy(const Peer* peer) { return peer != nullptr && peer->name == "copy"; }
Work work_of_copy(const PeerTask& task);
Verdict verify_copy(const PeerTask& task);

}  // namespace polykern::bench
