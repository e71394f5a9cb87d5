add_subdirectory(source)
target_sources(polykern_internal PRIVATE core/dtype.cpp)
target_sources(polykern_internal PRIVATE os/files.cpp)
