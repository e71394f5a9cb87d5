target_sources(polykern_internal PRIVATE measure.cpp random.cpp result.cpp run_peer.cpp sampling.cpp statistics.cpp table.cpp)
