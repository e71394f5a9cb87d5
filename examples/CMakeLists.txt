# polykern_example(<name> [library...]) builds <name>.cpp, and runs it as a test: each checks its own result.
function(polykern_example name)
  add_executable(example-${name} ${name}.cpp)
  polykern_configure(example-${name})
  target_link_libraries(example-${name} PRIVATE polykern::polykern ${ARGN})
  add_test(NAME examples/${name} COMMAND example-${name})
  set_tests_properties(examples/${name} PROPERTIES ENVIRONMENT POLYKERN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

find_package(OpenCL REQUIRED)

polykern_example(heat)
polykern_example(pipeline)
polykern_example(interop OpenCL::OpenCL)
polykern_example(low_pass)

# routine/ is a project of its own, which the tests build against an installed polykern. This is for the linter.
add_executable(example-routine EXCLUDE_FROM_ALL routine/blur.cpp)
target_link_libraries(example-routine PRIVATE polykern::polykern)
target_compile_definitions(example-routine PRIVATE KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/routine/kernels")
