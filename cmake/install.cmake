# What `cmake --install` gives. A component is a Debian package too; see debian.cmake.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

install(TARGETS polykern EXPORT polykern)
install(TARGETS polykern-command)
install(DIRECTORY runtime/include/ host/include/ TYPE INCLUDE)
install(FILES tools/completion.bash RENAME polykern DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/polykern)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/polykern)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/polykern PATTERN CMakeLists.txt EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/polykern)
install(EXPORT polykern NAMESPACE polykern:: FILE polykern-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(polykern-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/polykern-config-version.cmake DESTINATION ${package_folder})

# The paths are relative to the file, so that `--prefix` and moving the whole folder both work.
file(RELATIVE_PATH includes_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/polykern.pc.in polykern.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/polykern.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The command looks for its modules in ../lib/polykern. libsharp is GPL, so its peer stays in the build folder.
set(module_folder ${CMAKE_INSTALL_BINDIR}/../lib/polykern)
cmake_path(NORMAL_PATH module_folder)
function(polykern_install_module name component)
  if(TARGET polykern-${name})
    set_target_properties(polykern-${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS polykern-${name} DESTINATION ${module_folder} COMPONENT ${component})
  endif()
endfunction()
polykern_install_module(mpi mpi)
polykern_install_module(openblas peers)
polykern_install_module(clblast peers)
polykern_install_module(cublas cuda-peers)
if(TARGET polykern-cub)
  install(FILES ${PROJECT_BINARY_DIR}/modules/polykern-cub.so DESTINATION ${module_folder} COMPONENT cuda-peers OPTIONAL)
endif()
