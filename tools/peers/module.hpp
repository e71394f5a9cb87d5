#pragma once

#include "host/bench/peer.hpp"

/// What a peer's module exports. A module links its library and nothing of polykern's.
extern "C" POLYKERN_API void polykern_describe_peer(polykern::bench::Peer& peer);
