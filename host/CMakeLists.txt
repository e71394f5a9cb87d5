file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(polykern_internal PRIVATE ${sources})
target_link_libraries(polykern_internal PRIVATE PNG::PNG ZLIB::ZLIB PkgConfig::MPFR pugixml::pugixml
  tomlplusplus::tomlplusplus)
# Roots, rounding and choices between reals become vectors only if errno and the exception flags may go unset.
set_source_files_properties(arrays/cpu/loops.cpp TARGET_DIRECTORY polykern_internal PROPERTIES
  COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
