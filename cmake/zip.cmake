# What `cpack` gives on Windows: a .zip that runs as unpacked, since it holds every DLL but the system's.
set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_FILE_NAME polykern-${PROJECT_VERSION}-windows-x86_64)
set(CPACK_STRIP_FILES ON)

set(dll_folders ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
foreach(prefix IN LISTS CMAKE_FIND_ROOT_PATH CMAKE_PREFIX_PATH)
  list(APPEND dll_folders ${prefix}/bin ${prefix}/lib)
  if(IS_DIRECTORY ${prefix}/licenses)
    install(DIRECTORY ${prefix}/licenses DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/polykern)
  endif()
endforeach()
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
list(JOIN dll_folders "\" \"" dll_folders)

# install(RUNTIME_DEPENDENCY_SET) would do this, but not when cross-compiling.
install(CODE "
  set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
  set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)
  set(CMAKE_GET_RUNTIME_DEPENDENCIES_COMMAND \"${CMAKE_OBJDUMP}\")
  file(GET_RUNTIME_DEPENDENCIES LIBRARIES \"$<TARGET_FILE:polykern>\" RESOLVED_DEPENDENCIES_VAR dlls
    DIRECTORIES \"${dll_folders}\" \"${compiler_folder}\"
    PRE_EXCLUDE_REGEXES \"^(api-ms-.*|advapi32|kernel32|msvcrt|setupapi|ucrtbase|user32)[.]dll$\")
  foreach(dll IN LISTS dlls)
    file(INSTALL \${dll} DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}\" FOLLOW_SYMLINK_CHAIN)
    if(CMAKE_INSTALL_DO_STRIP)
      cmake_path(GET dll FILENAME name)
      execute_process(COMMAND \"${CMAKE_STRIP}\" \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/\${name}\")
    endif()
  endforeach()" COMPONENT main)

include(CPack)
