target_link_libraries(polykern_internal PRIVATE Boost::wave)
