polykern_tests(files_test.cpp process_test.cpp registry_test.cpp)
# It registers drivers that every other test would see.
set_tests_properties(ports/windows/registry PROPERTIES RUN_SERIAL ON)
if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  polykern_tests(long_test.cpp ../../kernels/nvrtc_test.cpp)
  target_sources(polykern-tests PRIVATE ../../kernels/dry_device.cpp)
endif()

add_library(polykern-fake-driver MODULE fake_driver.cpp)
polykern_configure(polykern-fake-driver)
target_include_directories(polykern-fake-driver SYSTEM PRIVATE ${POLYKERN_OPENCL_INCLUDE_DIR})
set_target_properties(polykern-fake-driver PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(polykern-terminal terminal.cpp)
polykern_configure(polykern-terminal)
polykern_program(polykern-terminal)
target_link_libraries(polykern-terminal PRIVATE polykern_internal)
add_dependencies(polykern-tests polykern-fake-driver polykern-terminal)

if(CMAKE_CROSSCOMPILING)
  add_executable(polykern-wine-compiler wine_compiler.cpp)
  polykern_configure(polykern-wine-compiler)
  polykern_program(polykern-wine-compiler)
  set_target_properties(polykern-wine-compiler PROPERTIES OUTPUT_NAME g++
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/compiler)
  add_test(NAME ports/windows/package COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package.sh ${PROJECT_BINARY_DIR})
endif()
