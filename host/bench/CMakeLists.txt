target_sources(polykern_internal PRIVATE measure.cpp random.cpp result.cpp run_peer.cpp sampling.cpp statistics.cpp table.cpp)
target_sources(polykern_internal PRIVATE peak.cpp peak_host.cpp peak_store.cpp)
target_sources(polykern_internal PRIVATE compare.cpp difference.cpp)
target_sources(polykern_internal PRIVATE search.cpp yardstick.cpp)
