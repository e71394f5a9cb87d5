# polykern_example(<name> [library...]) builds <name>.cpp, and runs it as a test: each checks its own result.
function(polykern_example name)
  add_executable(example-${name} ${name}.cpp)
  polykern_configure(example-${name})
  target_link_libraries(example-${name} PRIVATE polykern::polykern ${ARGN})
  add_test(NAME examples/${name} COMMAND example-${name})
  set_tests_properties(examples/${name} PROPERTIES ENVIRONMENT POLYKERN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

polykern_example(heat)
polykern_example(pipeline)
polykern_example(low_pass)
find_package(OpenCL QUIET)
if(OpenCL_FOUND OR NOT WIN32)
  polykern_example(interop OpenCL::OpenCL)
endif()

# routine/ is a project of its own, which the tests build against an installed polykern. This is for the linter.
add_executable(example-routine EXCLUDE_FROM_ALL routine/blur.cpp)
target_link_libraries(example-routine PRIVATE polykern::polykern)
target_compile_definitions(example-routine PRIVATE KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/routine/kernels")

# It fails, rather than the configuration, without a JDK and JNA. A JVM has no sanitizer's run time.
if(NOT POLYKERN_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  find_file(POLYKERN_JNA_JAR jna.jar PATHS /usr/share/java)
  add_test(NAME examples/java COMMAND java -cp ${POLYKERN_JNA_JAR} -Djna.library.path=${PROJECT_BINARY_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/java/Example.java)
  set_tests_properties(examples/java PROPERTIES ENVIRONMENT POLYKERN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endif()
