#pragma once

#include <polykern/device.hpp>
#include <set>

#include "host/bench/peer.hpp"
#include "tools/console.hpp"

namespace polykern::cli {

/// The peers whose modules were built and whose libraries load, for these workloads and the back ends among
/// `teams`. One that does not load gets a note.
std::vector<bench::Peer> load_peers(const std::vector<Team>& teams,
                                    const std::set<std::string_view>& workloads, Console& console);

}  // namespace polykern::cli
