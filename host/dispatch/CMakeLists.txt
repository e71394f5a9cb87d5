target_sources(polykern_internal PRIVATE call.cpp division.cpp run.cpp sources.cpp variants.cpp)
target_sources(polykern_internal PRIVATE shared_kernel.cpp)
