add_executable(polykern-c-tests interface_test.c)
target_link_libraries(polykern-c-tests PRIVATE polykern::c m)
target_compile_options(polykern-c-tests PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${POLYKERN_WERROR}>:-Werror>)
# The sanitizers' run time for C++ must be in the program.
set_target_properties(polykern-c-tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF
  LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME bindings/c COMMAND polykern-c-tests)
set_tests_properties(bindings/c PROPERTIES ENVIRONMENT POLYKERN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
