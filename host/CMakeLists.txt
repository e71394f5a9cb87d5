file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(polykern_internal PRIVATE ${sources})
target_link_libraries(polykern_internal PRIVATE PNG::PNG ZLIB::ZLIB)
