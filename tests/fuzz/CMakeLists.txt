add_library(polykern-fuzz-targets OBJECT targets.cpp)
polykern_configure(polykern-fuzz-targets)
target_link_libraries(polykern-fuzz-targets PUBLIC polykern_internal)

polykern_tests(seeds_test.cpp)
target_link_libraries(polykern-tests PRIVATE polykern-fuzz-targets)

# Any compiler builds the entry points, so that they are linted. Only clang has the fuzzer to call them.
add_library(polykern-fuzz-main OBJECT main.cpp)
polykern_configure(polykern-fuzz-main)
target_link_libraries(polykern-fuzz-main PUBLIC polykern_internal)
if(POLYKERN_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(polykern-fuzz)
  target_link_libraries(polykern-fuzz PRIVATE polykern-fuzz-main polykern-fuzz-targets)
  target_link_options(polykern-fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(polykern-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
