# The command and the worker are clients of the shared library, and see only its public headers.
find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(polykern-command ${sources})
target_include_directories(polykern-command PRIVATE .)
target_link_libraries(polykern-command PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(polykern-command PROPERTIES OUTPUT_NAME polykern RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(polykern-worker worker/main.cpp)
set_target_properties(polykern-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${POLYKERN_MODULE_FOLDER})
add_dependencies(polykern-command polykern-worker)

foreach(target polykern-command polykern-worker)
  polykern_configure(${target})
  polykern_program(${target})
  target_link_libraries(${target} PRIVATE polykern::polykern)
  # The work is in the library, so -O2 would only make the build longer.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  set_target_properties(${target} PROPERTIES BUILD_RPATH $ORIGIN:$ORIGIN/..)
endforeach()

# The command writes its own man page, so a cross build has one only if it has an emulator.
if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/polykern.1 DEPENDS polykern-command
    COMMAND polykern-command man-page > ${PROJECT_BINARY_DIR}/polykern.1 COMMENT "Writing the man page")
  add_custom_target(polykern-man-page ALL DEPENDS ${PROJECT_BINARY_DIR}/polykern.1)
endif()

# No private header is on their include path. This refuses one that is named by a relative or absolute path.
add_custom_command(TARGET polykern-command PRE_LINK
  COMMAND sh -c "! grep -rnE '^\\s*#\\s*include\\s*[\"<](/|.*\\.\\./)' . || ! echo 'tools/ may include only public headers'"
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
