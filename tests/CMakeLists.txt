find_package(doctest REQUIRED)

file(GLOB_RECURSE support CONFIGURE_DEPENDS support/*.cpp)
polykern_keep_this_system(support)
add_executable(polykern-tests ${support})
add_dependencies(polykern-tests polykern-command)
polykern_configure(polykern-tests)
polykern_program(polykern-tests)
target_link_libraries(polykern-tests PRIVATE polykern_internal doctest::doctest)
target_compile_definitions(polykern-tests PRIVATE POLYKERN_BINARY_DIR="${PROJECT_BINARY_DIR}"
  POLYKERN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(polykern-tests PRIVATE -O1)
set_target_properties(polykern-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Oclgrind prints what it finds and carries on.
set(oclgrind_findings "data race at|Invalid (read|write)|divergence detected|OCLGRIND FATAL|Unaligned address")

# polykern_tests([EVERY_DRIVER] <file>...) adds files to the one test program, and a CTest entry for each.
# EVERY_DRIVER marks those that tools/scripts/test-drivers runs again on each OpenCL driver.
function(polykern_tests)
  cmake_parse_arguments(arg EVERY_DRIVER "" "" ${ARGN})
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    target_sources(polykern-tests PRIVATE ${file})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    string(REGEX REPLACE "_test\\.cpp$" "" name ${path})
    add_test(NAME ${name} COMMAND polykern-tests --source-file=*tests/${path})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
    if(arg_EVERY_DRIVER)
      set_tests_properties(${name} PROPERTIES LABELS every-driver FAIL_REGULAR_EXPRESSION ${oclgrind_findings})
    endif()
  endforeach()
endfunction()

polykern_tests(EVERY_DRIVER
  host/arrays/engines_test.cpp
  host/compare_test.cpp
  host/fractals/fractal_kinds_test.cpp
  host/fractals/fractal_test.cpp
  host/workloads/knn_test.cpp
  host/workloads/life_test.cpp
  host/workloads/matmul_test.cpp
  host/workloads/sht_test.cpp
  host/workloads/sort_test.cpp
  host/workloads/vector_test.cpp
  runtime/core/launch_test.cpp
  runtime/core/program_cache_test.cpp
  runtime/core/storage_test.cpp
  runtime/core/transfers_test.cpp
  runtime/core/user_source_test.cpp)
polykern_tests(
  host/arrays/algorithms_test.cpp
  host/arrays/elementwise_test.cpp
  host/arrays/views_test.cpp
  host/fractals/flame_files_test.cpp
  host/fractals/flame_test.cpp
  host/fractals/formula_test.cpp
  host/fractals/fractal_formulas_test.cpp
  host/fractals/fractal_pictures_test.cpp
  host/fractals/solid_test.cpp
  host/fractals/zoom_test.cpp
  host/services/measure_test.cpp
  host/services/services_test.cpp
  host/services/sweep_test.cpp
  host/routine/jobs_test.cpp
  host/routine/routine_test.cpp
  host/routine/scheduler_test.cpp
  host/routine/shared_kernel_test.cpp
  host/workloads/matmul_cpu_test.cpp
  host/workloads/matmul_hopper_test.cpp
  host/workloads/matmul_plan_test.cpp
  runtime/core/images_test.cpp
  runtime/core/int128_test.cpp
  runtime/core/ptxas_report_test.cpp
  runtime/cpu/kernels_test.cpp
  runtime/cpu/parallel_test.cpp
  runtime/selectors_test.cpp
  tools/arguments_test.cpp
  tools/build_test.cpp
  tools/charts_test.cpp
  tools/fractal_test.cpp
  tools/host_test.cpp
  tools/life_sort_knn_test.cpp
  tools/numbers_and_files_test.cpp
  tools/pictures_test.cpp
  tools/reports_test.cpp
  tools/run_test.cpp
  tools/tune_test.cpp
  tools/usage_test.cpp
  tools/workloads_test.cpp)
add_subdirectory(bindings/c)
add_subdirectory(fuzz)
add_subdirectory(host/io)
add_subdirectory(runtime/source)
add_subdirectory(runtime/translate)
if(WIN32)
  add_subdirectory(ports/windows)
  return()
endif()

# These need the driver, the recorder, MPI, signals, or fake drivers in .icd files.
polykern_tests(
  host/services/openacc_test.cpp
  tools/capture_test.cpp
  tools/cluster_test.cpp
  tools/devices_test.cpp
  tools/driver_test.cpp
  tools/faults_test.cpp
  tools/first_use_test.cpp
  tools/kill_test.cpp
  tools/profile_test.cpp
  tools/trace_test.cpp
  tools/vendors_test.cpp)
find_library(POLYKERN_OPENCL_LOADER OpenCL REQUIRED)
add_subdirectory(bindings/opencl)
add_subdirectory(fakes)
add_subdirectory(kernels)

# libomp has no frame pointers, so only the slow unwinder finds the function that leaks_in_drivers.txt names.
set_tests_properties(runtime/cpu/parallel PROPERTIES
  ENVIRONMENT_MODIFICATION ASAN_OPTIONS=string_append::fast_unwind_on_malloc=0)

if(POLYKERN_PYTHON)
  add_subdirectory(python)
endif()

# Neither ThreadSanitizer nor a user's plain program can be mixed with AddressSanitizer.
if(POLYKERN_SANITIZE)
  return()
endif()

# The scheduler again, under ThreadSanitizer, which cannot map its shadow memory among fully random addresses.
add_executable(polykern-race-tests support/main.cpp host/routine/scheduler_test.cpp
  ${PROJECT_SOURCE_DIR}/host/routine/scheduler.cpp)
polykern_configure(polykern-race-tests)
target_include_directories(polykern-race-tests PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(polykern-race-tests PRIVATE POLYKERN_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(polykern-race-tests PRIVATE -fsanitize=thread -O1 -g)
target_link_options(polykern-race-tests PRIVATE -fsanitize=thread)
target_link_libraries(polykern-race-tests PRIVATE doctest::doctest Threads::Threads)
add_test(NAME host/routine/scheduler-under-tsan COMMAND setarch --addr-no-randomize $<TARGET_FILE:polykern-race-tests>)

add_subdirectory(manual)
add_subdirectory(release)
foreach(name completion debian installed layers man_page skips)
  add_test(NAME package/${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/${name}.sh ${PROJECT_BINARY_DIR})
endforeach()
# Installing writes a manifest into the build folder.
set_tests_properties(package/debian package/installed PROPERTIES RESOURCE_LOCK install)
