polykern_tests(includes_test.cpp mapped_meaning_test.cpp mapping_test.cpp pointer_use_test.cpp preprocess_test.cpp
  signature_test.cpp)
target_sources(polykern-tests PRIVATE compile.cpp)
if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  set_source_files_properties(compile.cpp TARGET_DIRECTORY polykern-tests PROPERTIES COMPILE_DEFINITIONS POLYKERN_HAS_CUDA)
endif()
