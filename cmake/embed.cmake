# polykern_embed(<namespace> <function> <glob>...) compiles files of the source tree into the library, as
# `std::span<const core::EmbeddedFile> <namespace>::<function>()`. The build runs this same file as a script.

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(path IN LISTS FILES)
    file(READ ${ROOT}/${path} text)
    string(APPEND entries "      {\"${path}\", R\"polykern(${text})polykern\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"runtime/core/embedded.hpp\"

namespace ${NAMESPACE} {
std::span<const core::EmbeddedFile> ${FUNCTION}() {
  static const core::EmbeddedFile files[] = {\n${entries}      {}};
  return {files, std::size(files) - 1};
}
}
")
  return()
endif()

function(polykern_embed namespace function)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE globs)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${globs})
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
  set(output ${PROJECT_BINARY_DIR}/generated/${function}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" -DOUTPUT=${output}
            -DNAMESPACE=${namespace} -DFUNCTION=${function} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${inputs} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${function}" VERBATIM)
  target_sources(polykern_internal PRIVATE ${output})
endfunction()
