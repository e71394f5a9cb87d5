# The shared library, which exports only what the public headers declare.
add_library(polykern SHARED $<TARGET_OBJECTS:polykern_internal>)
add_library(polykern::polykern ALIAS polykern)
target_link_libraries(polykern PRIVATE $<BUILD_INTERFACE:polykern_internal>)
target_compile_features(polykern PUBLIC cxx_std_20)
target_include_directories(polykern PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(NOT WIN32)
  target_link_options(polykern PRIVATE LINKER:-Bsymbolic-functions
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()
# Options structs grow, so a minor version keeps source code working but needs a recompilation.
set_target_properties(polykern PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(SKBUILD)
  # A wheel holds no links, so the library has one name there. The name keeps it apart from an installed one.
  set_target_properties(polykern PROPERTIES OUTPUT_NAME polykern-python)
  set_property(TARGET polykern PROPERTY VERSION)
  set_property(TARGET polykern PROPERTY SOVERSION)
endif()
