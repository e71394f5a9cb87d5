target_sources(polykern_internal PRIVATE includes.cpp lines.cpp)
target_link_libraries(polykern_internal PRIVATE Boost::wave)
