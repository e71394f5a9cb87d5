target_link_libraries(polykern_internal PRIVATE PNG::PNG ZLIB::ZLIB)
