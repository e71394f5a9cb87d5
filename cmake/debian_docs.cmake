# `cpack` runs this on the installed components, to give them the form that Debian asks for.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH source)
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  string(TOUPPER ${component} key)
  set(share ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr/share)
  set(docs ${share}/doc/${CPACK_DEBIAN_${key}_PACKAGE_NAME})
  configure_file(${source}/LICENSE ${docs}/copyright COPYONLY NO_SOURCE_PERMISSIONS)
  if(component STREQUAL library)
    execute_process(COMMAND ${source}/tools/scripts/copy-licenses ${docs}/licenses COMMAND_ERROR_IS_FATAL ANY)
    file(REMOVE_RECURSE ${docs}/licenses/common-licenses)  # every Debian system has them
  endif()
endforeach()

set(share ${CPACK_TEMPORARY_DIRECTORY}/main/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
if(EXISTS ${share}/man)
  execute_process(COMMAND gzip -9 --no-name --recursive ${share}/man COMMAND_ERROR_IS_FATAL ANY)
endif()
