file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
polykern_keep_this_system(sources)
if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  list(FILTER sources EXCLUDE REGEX "/cuda/absent\\.cpp$")
  target_include_directories(polykern_internal SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
else()
  list(FILTER sources EXCLUDE REGEX "/cuda/[^/]*$")
  list(APPEND sources cuda/absent.cpp)
endif()
target_sources(polykern_internal PRIVATE ${sources})
target_compile_definitions(polykern_internal PRIVATE POLYKERN_VERSION="${PROJECT_VERSION}")
if(WIN32)
  target_compile_definitions(polykern_internal PRIVATE POLYKERN_EXPORTS)
  target_link_libraries(polykern_internal PUBLIC setupapi)
endif()

# A macro cannot define a macro, so the renames that opencl/api.hpp needs are generated here.
file(STRINGS opencl/functions.inc renames REGEX "^POLYKERN_CL")
list(TRANSFORM renames REPLACE "POLYKERN_CL\\((.+)\\)" "#define \\1 polykern::opencl::\\1Forwarder::call\n")
string(CONCAT renames ${renames})
file(CONFIGURE OUTPUT generated/opencl_renames.hpp CONTENT "${renames}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS opencl/functions.inc)
target_include_directories(polykern_internal PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)

target_include_directories(polykern_internal SYSTEM PRIVATE
  ${POLYKERN_XXHASH_INCLUDE_DIR} ${POLYKERN_OPENCL_INCLUDE_DIR} ${POLYKERN_CLHPP_INCLUDE_DIR})
# Each of Highway's targets is another copy of every host kernel to compile. SSSE3 has SSE4's width and serves its CPUs too.
# The kernels need vectors of a known length, so SVE has units of its own; see cpu/dispatch.hpp.
target_compile_definitions(polykern_internal PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_link_libraries(polykern_internal PRIVATE spdlog::spdlog PUBLIC nlohmann_json::nlohmann_json hwy::hwy)

# Highway turns SVE on for single functions only with g++.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Every such CPU has NEON, so Highway need not dispatch. If it did, it would ask for AES too, by a pragma that g++ does
  # not apply to implicit constructors.
  target_compile_definitions(polykern_internal PUBLIC TOOLCHAIN_MISS_SYS_AUXV_H)
  file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/host/*.cpp)
  foreach(source IN LISTS host_sources ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/cpu/vectors.cpp)
    file(STRINGS ${source} has_targets REGEX "define HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
    if(NOT has_targets)
      continue()
    endif()
    set_property(SOURCE ${source} TARGET_DIRECTORY polykern_internal APPEND PROPERTY COMPILE_DEFINITIONS POLYKERN_HAS_SVE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    foreach(bits 256 512)
      set(unit ${PROJECT_BINARY_DIR}/generated/sve${bits}/${source})
      configure_file(cpu/sve_unit.cpp.in ${unit} @ONLY)
      target_sources(polykern_internal PRIVATE ${unit})
      # The array loops need the math options, as in host/CMakeLists.txt. g++ 12 crashes in its SLP pass on knn.
      set_source_files_properties(${unit} TARGET_DIRECTORY polykern_internal PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
        COMPILE_OPTIONS "-msve-vector-bits=${bits};-fno-math-errno;-fno-trapping-math;-fno-tree-slp-vectorize")
    endforeach()
  endforeach()
endif()
