target_sources(polykern-tests PRIVATE dry_device.cpp)
if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  polykern_tests(nvrtc_test.cpp)
endif()
