file(GLOB sources CONFIGURE_DEPENDS targets.cpp targets/*.cpp)
# These parsers are not in every build of the library.
if(NOT POLYKERN_CUDA OR NOT CUDAToolkit_FOUND)
  list(APPEND sources ../../runtime/cuda/architecture.cpp ../../runtime/cuda/image.cpp)
endif()
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/driver\\.cpp$")
else()
  list(APPEND sources ../../bindings/opencl/driver/binary.cpp ../../bindings/opencl/driver/options.cpp)
endif()

function(polykern_fuzz_objects name)
  add_library(${name} OBJECT ${ARGN})
  polykern_configure(${name})
  polykern_compile_by_folder(${name})
  target_include_directories(${name} SYSTEM PRIVATE ${POLYKERN_OPENCL_INCLUDE_DIR})
  target_link_libraries(${name} PUBLIC polykern_internal ZLIB::ZLIB)
endfunction()

polykern_fuzz_objects(polykern-fuzz-targets ${sources})
polykern_tests(seeds_test.cpp)
target_link_libraries(polykern-tests PRIVATE polykern-fuzz-targets)

# Any compiler builds the entry points, so that they are linted. Only clang has the fuzzer to call them.
polykern_fuzz_objects(polykern-fuzz-main main.cpp)
if(NOT POLYKERN_SANITIZE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

# Counting branches would slow the sanitized tests, so the fuzzer has its own copy of each folder that holds a parser.
# The linker then takes only the other folders from the library.
get_target_property(parsers polykern_internal SOURCES)
list(FILTER parsers INCLUDE REGEX "/(runtime/(core|cpu|cuda/target|opencl|source|translate)|host/(io|results|\
services/(capture|doctor|kernel|plot|profile|report)|workloads/(drawing|flame|formula|zoom)))/[^/]+$")
list(FILTER parsers EXCLUDE REGEX "/vectors\\.cpp$")
add_executable(polykern-fuzz EXCLUDE_FROM_ALL ${sources} ${parsers})
polykern_configure(polykern-fuzz)
polykern_compile_by_folder(polykern-fuzz)
foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
  set_property(TARGET polykern-fuzz PROPERTY ${property} $<TARGET_PROPERTY:polykern_internal,${property}>)
endforeach()
target_compile_options(polykern-fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(polykern-fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(polykern-fuzz PRIVATE polykern-fuzz-main)
set_target_properties(polykern-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
