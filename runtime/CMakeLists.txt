file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  list(FILTER sources EXCLUDE REGEX "/cuda/absent\\.cpp$")
  target_include_directories(polykern_internal SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
else()
  list(FILTER sources EXCLUDE REGEX "/cuda/[^/]*$")
  list(APPEND sources cuda/absent.cpp)
endif()
target_sources(polykern_internal PRIVATE ${sources})
target_compile_definitions(polykern_internal PRIVATE POLYKERN_VERSION="${PROJECT_VERSION}")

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
# The fractal formulas keep vectors in structs, which vectors of unknown length cannot be in, so Arm gets NEON.
target_compile_definitions(polykern_internal PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_link_libraries(polykern_internal PRIVATE spdlog::spdlog PUBLIC nlohmann_json::nlohmann_json hwy::hwy)
