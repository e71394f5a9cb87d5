find_package(doctest REQUIRED)

add_executable(polykern-tests support/command.cpp support/devices.cpp support/main.cpp)
add_dependencies(polykern-tests polykern-command)
polykern_configure(polykern-tests)
target_link_libraries(polykern-tests PRIVATE polykern_internal doctest::doctest)
target_compile_definitions(polykern-tests PRIVATE POLYKERN_BINARY_DIR="${PROJECT_BINARY_DIR}"
  POLYKERN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(polykern-tests PRIVATE -O1)
set_target_properties(polykern-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Adds test files to the one test program, and a CTest entry for each.
function(polykern_tests)
  foreach(file IN LISTS ARGN)
    target_sources(polykern-tests PRIVATE ${file})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    string(REGEX REPLACE "_test\\.cpp$" "" name ${path})
    add_test(NAME ${name} COMMAND polykern-tests --source-file=*tests/${path})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
  endforeach()
endfunction()

add_subdirectory(runtime/source)
add_subdirectory(host/io)
polykern_tests(host/workloads/fractal_formulas_test.cpp host/workloads/fractal_test.cpp tools/fractal_test.cpp)
polykern_tests(host/workloads/vector_test.cpp)
add_subdirectory(fakes)
polykern_tests(tools/devices_test.cpp tools/faults_test.cpp)
polykern_tests(host/workloads/matmul_test.cpp)
polykern_tests(host/compare_test.cpp tools/run_test.cpp)
polykern_tests(host/workloads/life_test.cpp)
polykern_tests(host/workloads/sort_test.cpp)
polykern_tests(host/workloads/knn_test.cpp)
polykern_tests(tools/life_sort_knn_test.cpp)
polykern_tests(tools/numbers_and_files_test.cpp)
polykern_tests(
  host/bench/measure_test.cpp
  runtime/core/pieces_test.cpp
  runtime/core/program_cache_test.cpp
  runtime/core/storage_test.cpp
  runtime/selectors_test.cpp
  tools/workloads_test.cpp)
add_subdirectory(kernels)
polykern_tests(tools/reports_test.cpp tools/tune_test.cpp)
polykern_tests(host/dispatch/shared_kernel_test.cpp tools/cluster_test.cpp)
polykern_tests(host/workloads/sht_test.cpp)

# The scheduler again, under ThreadSanitizer, which cannot map its shadow memory among fully random addresses.
add_executable(polykern-race-tests support/main.cpp runtime/core/pieces_test.cpp ${PROJECT_SOURCE_DIR}/runtime/core/pieces.cpp)
polykern_configure(polykern-race-tests)
target_include_directories(polykern-race-tests PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(polykern-race-tests PRIVATE POLYKERN_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(polykern-race-tests PRIVATE -fsanitize=thread -O1 -g)
target_link_options(polykern-race-tests PRIVATE -fsanitize=thread)
target_link_libraries(polykern-race-tests PRIVATE doctest::doctest Threads::Threads)
add_test(NAME runtime/core/pieces-under-tsan COMMAND setarch --addr-no-randomize $<TARGET_FILE:polykern-race-tests>)

add_test(NAME installed COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
