#pragma once

#include <polykern/workload.hpp>

namespace polykern::services {

/// A sweep is scored only against libraries. The rest are a plain copy, and OpenACC.
enum class PeerKinds { libraries, all };

/// The peers of these workloads for the back ends among `teams`. One whose module does not load, or throws
/// because it cannot run here, gets a notice.
std::vector<Peer> load_peers(const std::vector<Team>& teams, const std::vector<Workload>& workloads,
                             PeerKinds kinds, const Monitor& monitor);

/// Runs a peer on polykern's own arrays and queue, and returns its seconds by the same clock.
/// With `back_to_back`, an untimed call goes first, which hides the peer's host-side cost behind a busy
/// device.
double run_peer(const Peer& peer, const PeerTask& task, const Device& device, bool back_to_back);
/// The host's seconds for `count` calls in a row and one final wait.
double call_peer(const Peer& peer, const PeerTask& task, const Device& device, std::size_t count);

}  // namespace polykern::services
