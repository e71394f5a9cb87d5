cmake_minimum_required(VERSION 3.25)
project(polykern VERSION 0.1.0 DESCRIPTION "A portable heterogeneous compute runtime" LANGUAGES C CXX)

option(POLYKERN_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(POLYKERN_PEERS "Build a module for each library that `bench --peers` measures, where it is found" ${PROJECT_IS_TOP_LEVEL})
option(POLYKERN_CUDA "Build the CUDA back end, where the toolkit is found" ON)
option(POLYKERN_MPI "Build the MPI module, where MPI is found" ON)
option(POLYKERN_SANITIZE "Build with AddressSanitizer and UBSan, and with clang the fuzzers too" OFF)
option(POLYKERN_UNITY "Compile each folder as one unit, which is quicker unless you rebuild a file at a time" ON)
option(POLYKERN_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/unity.cmake)

# Everything, internals included: the shared library is made of it, and the tests link it.
add_library(polykern_internal STATIC)
polykern_configure(polykern_internal)
target_include_directories(polykern_internal PUBLIC . runtime/include host/include)
target_link_libraries(polykern_internal PUBLIC fmt::fmt OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
# A short loop that straddles a cache line can run at half speed, so timings would depend on the link order.
target_compile_options(polykern_internal PRIVATE -falign-loops=32)
# clang sums long doubles across threads through libatomic.
target_link_libraries(polykern_internal PUBLIC $<$<CXX_COMPILER_ID:Clang>:atomic>)

polykern_embed(polykern::cuda nvrtc_headers kernels_cuda/opencl_c/* kernels_cuda/system/*)
polykern_embed(polykern workload_files kernels_cl/* kernels_cuda/*.cu kernels_cuda/*.h host/workloads/*.json)
polykern_embed(polykern::services page_files host/services/report/*.css)

add_subdirectory(runtime)
add_subdirectory(host)
include(cmake/library.cmake)
add_subdirectory(tools)
add_subdirectory(modules)
polykern_compile_by_folder(polykern_internal)
polykern_compile_by_folder(polykern-command)
include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/debian.cmake)
endif()

if(POLYKERN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  polykern_compile_by_folder(polykern-tests)
endif()
