polykern_tests(files_test.cpp life_files_test.cpp npy_test.cpp packed_files_test.cpp picture_test.cpp png_test.cpp
 text_test.cpp)
target_link_libraries(polykern-tests PRIVATE PNG::PNG ZLIB::ZLIB)
