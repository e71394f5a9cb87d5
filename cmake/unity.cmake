# polykern_compile_by_folder(<target>) compiles each folder of a target as one unit. Three quarters of the work on a
# lone file is the standard library's templates, which a folder's files then share. Names private to a file must
# differ within its folder.
function(polykern_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${POLYKERN_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(home ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${home} NORMALIZE)
    get_source_file_property(generated ${source} TARGET_DIRECTORY ${target} GENERATED)
    if(generated)
      continue()
    endif()
    # Highway includes such a file again for each instruction set.
    file(STRINGS ${source} includes_itself REGEX "define HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
    if(NOT includes_itself)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
