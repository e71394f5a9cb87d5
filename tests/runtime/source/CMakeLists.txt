polykern_tests(includes_test.cpp mapped_meaning_test.cpp mapping_test.cpp preprocess_test.cpp signature_test.cpp)
target_sources(polykern-tests PRIVATE compile.cpp)
if(TARGET CUDA::nvrtc)
  target_link_libraries(polykern-tests PRIVATE CUDA::nvrtc)
  set_source_files_properties(compile.cpp TARGET_DIRECTORY polykern-tests
    PROPERTIES COMPILE_DEFINITIONS POLYKERN_TESTS_LINK_NVRTC)
endif()
