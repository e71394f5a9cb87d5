#pragma once

#include <polykern/peer.hpp>

namespace polykern::peers {

/// Gives a peer both `prepare` and the `run` that follows from it.
inline void set_calls(Peer& peer, std::function<void()> (*prepare)(const PeerTask&, const PeerPlace&)) {
  peer.prepare = prepare;
  peer.run = [prepare](const PeerTask& task, const PeerPlace& place) { prepare(task, place)(); };
}

}  // namespace polykern::peers
