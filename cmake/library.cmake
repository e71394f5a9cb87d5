# The shared library, which exports only what the public headers declare, and what `cmake --install` gives.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(polykern SHARED $<TARGET_OBJECTS:polykern_internal>)
add_library(polykern::polykern ALIAS polykern)
target_link_libraries(polykern PRIVATE $<BUILD_INTERFACE:polykern_internal>)
target_compile_features(polykern PUBLIC cxx_std_20)
target_include_directories(polykern PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(polykern PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(polykern PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/polykern)
install(TARGETS polykern EXPORT polykern)
install(TARGETS polykern-command)
install(DIRECTORY runtime/include/ host/include/ TYPE INCLUDE)
install(EXPORT polykern NAMESPACE polykern:: FILE polykern-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(polykern-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/polykern-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
# libsharp is GPL, so its peer stays in the build folder.
install(DIRECTORY ${PROJECT_BINARY_DIR}/modules/ DESTINATION lib/polykern OPTIONAL PATTERN "*sharp*" EXCLUDE)
