#pragma once

#include <polykern/device.hpp>

#include "host/bench/peer.hpp"

namespace polykern::bench {

/// Runs a peer on polykern's own arrays and queue, and returns its seconds by the same clock.
/// With `back_to_back`, an untimed call goes first, which hides the peer's host-side cost behind a busy
/// device.
double run_peer(const Peer& peer, const PeerTask& task, const Device& device, bool back_to_back);

}  // namespace polykern::bench
