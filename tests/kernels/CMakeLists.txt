target_sources(polykern-tests PRIVATE dry_device.cpp)
# These spend their time in compilers, where a sanitizer has nothing to find.
if(POLYKERN_SANITIZE)
  return()
endif()
polykern_tests(amd_test.cpp newer_pocl_test.cpp)
if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  polykern_tests(nvrtc_test.cpp)
endif()
