# cmake -B build -DCMAKE_PREFIX_PATH=/where/polykern/is/installed && cmake --build build && build/blur
cmake_minimum_required(VERSION 3.25)
project(blur CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(polykern REQUIRED)
add_executable(blur blur.cpp)
target_link_libraries(blur PRIVATE polykern::polykern)
target_compile_definitions(blur PRIVATE KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
