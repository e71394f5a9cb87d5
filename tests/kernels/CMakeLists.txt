target_sources(polykern-tests PRIVATE disguise.cpp dry_device.cpp)
polykern_tests(families_test.cpp older_nvidia_test.cpp)
# These spend their time in compilers, where a sanitizer has nothing to find.
if(POLYKERN_SANITIZE)
  return()
endif()
polykern_tests(amd_test.cpp newer_pocl_test.cpp)

# Too slow for CTest: tools/scripts/ports/gpus builds and runs it.
add_executable(polykern-gpu-matrix EXCLUDE_FROM_ALL disguise.cpp dry_device.cpp
  matrix/amd_test.cpp matrix/answers_test.cpp matrix/intel_test.cpp
  ../support/command.cpp ../support/devices.cpp ../support/main.cpp ../support/required_variants.cpp ../support/value.cpp
  ../support/linux/system.cpp)
polykern_configure(polykern-gpu-matrix)
target_link_libraries(polykern-gpu-matrix PRIVATE polykern_internal doctest::doctest)
target_compile_definitions(polykern-gpu-matrix PRIVATE $<TARGET_PROPERTY:polykern-tests,COMPILE_DEFINITIONS>)
target_compile_options(polykern-gpu-matrix PRIVATE -O1)
set_target_properties(polykern-gpu-matrix PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  polykern_tests(nvrtc_test.cpp)
  target_sources(polykern-gpu-matrix PRIVATE matrix/nvidia_test.cpp)
endif()
