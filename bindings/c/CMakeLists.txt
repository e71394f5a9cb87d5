# libpolykern-c.so, the C interface. It sees only the library's public headers, and its ABI outlasts theirs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(polykern-c SHARED ${sources})
add_library(polykern::c ALIAS polykern-c)
polykern_configure(polykern-c)
polykern_compile_by_folder(polykern-c)
target_include_directories(polykern-c PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(polykern-c PRIVATE polykern::polykern)
target_link_options(polykern-c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Its callers need no C++, whatever it is written in.
set_target_properties(polykern-c PROPERTIES INTERFACE_COMPILE_FEATURES "" EXPORT_NAME c SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
