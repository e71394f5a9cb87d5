polykern_tests(includes_test.cpp join_test.cpp pointer_use_test.cpp preprocess_test.cpp signature_test.cpp)
