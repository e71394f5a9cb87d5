add_subdirectory(source)
target_sources(polykern_internal PRIVATE core/dtype.cpp)
