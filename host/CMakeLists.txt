file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(polykern_internal PRIVATE ${sources})
target_link_libraries(polykern_internal PRIVATE PNG::PNG ZLIB::ZLIB PkgConfig::MPFR pugixml::pugixml
  tomlplusplus::tomlplusplus)
if(POLYKERN_HPDF_LIBRARY AND POLYKERN_HPDF_INCLUDE_DIR AND POLYKERN_FONT)
  # The font goes with the modules, since a bare system has none to embed.
  configure_file(${POLYKERN_FONT} ${POLYKERN_MODULE_FOLDER}/chart-font.ttf COPYONLY)
  target_include_directories(polykern_internal SYSTEM PRIVATE ${POLYKERN_HPDF_INCLUDE_DIR})
  target_link_libraries(polykern_internal PRIVATE ${POLYKERN_HPDF_LIBRARY})
  set_source_files_properties(services/plot/pdf.cpp TARGET_DIRECTORY polykern_internal PROPERTIES
    COMPILE_DEFINITIONS POLYKERN_HAS_PDF)
else()
  message(STATUS "libharu or Liberation Sans was not found, so charts cannot be saved as PDF")
endif()
# Roots, rounding and choices between reals become vectors only if errno and the exception flags may go unset.
set_source_files_properties(arrays/cpu/loops.cpp TARGET_DIRECTORY polykern_internal PROPERTIES
  COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
