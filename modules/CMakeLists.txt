# An optional part of the library, opened on demand so that nothing else needs its libraries.
function(polykern_module name source)
  add_library(polykern-${name} MODULE ${source})
  polykern_configure(polykern-${name})
  target_include_directories(polykern-${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include
    ${PROJECT_SOURCE_DIR}/host/include)
  target_link_libraries(polykern-${name} PRIVATE ${ARGN})
  set_target_properties(polykern-${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${POLYKERN_MODULE_FOLDER})
  add_dependencies(polykern-command polykern-${name})
endfunction()

if(POLYKERN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(POLYKERN_MPI AND MPI_CXX_FOUND)
  polykern_module(mpi mpi.cpp MPI::MPI_CXX)
endif()

if(NOT POLYKERN_PEERS)
  return()
endif()
# Each peer is built where its library is found, and nothing else needs it.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
  pkg_check_modules(CLBLAST QUIET IMPORTED_TARGET clblast)
endif()
find_library(SHARP_LIBRARY sharp)
find_path(SHARP_INCLUDE_DIR libsharp/sharp.h)
if(SHARP_LIBRARY AND SHARP_INCLUDE_DIR)
  polykern_module(libsharp libsharp.cpp ${SHARP_LIBRARY} OpenMP::OpenMP_CXX)
  target_include_directories(polykern-libsharp SYSTEM PRIVATE ${SHARP_INCLUDE_DIR})
endif()
if(OPENBLAS_FOUND)
  polykern_module(openblas openblas.cpp PkgConfig::OPENBLAS)
endif()
if(CLBLAST_FOUND)
  polykern_module(clblast clblast.cpp PkgConfig::CLBLAST)
endif()
if(TARGET CUDA::cublas)
  polykern_module(cublas cublas.cpp CUDA::cublas)
endif()
# Any g++ runs OpenACC on the host. It offloads where it has its compiler for NVIDIA's PTX.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT POLYKERN_SANITIZE AND NOT WIN32)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=accel/nvptx-none/mkoffload
    OUTPUT_VARIABLE mkoffload OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(IS_ABSOLUTE mkoffload offloads)
  if(offloads)
    set(offload -foffload=nvptx-none -fcf-protection=none -fno-stack-protector)
    # The assembler would check its output with any ptxas on the path, and CUDA 13's refuses g++'s sm_35.
    # g++ 12's table of offloaded functions needs text relocations.
    set(offload_link -foffload-options=-Wa,--no-verify LINKER:-z,notext)
  else()
    set(offload -foffload=disable)
  endif()
  polykern_module(openacc "openacc/peer.cpp;openacc/loops.cpp" ${CMAKE_DL_LIBS})
  target_compile_definitions(polykern-openacc PRIVATE POLYKERN_OFFLOADS=$<BOOL:${offloads}>)
  target_link_options(polykern-openacc PRIVATE -O3 -fopenacc ${offload} ${offload_link})
  set(loop_options -O3 -fopenacc ${offload})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND loop_options -march=x86-64-v3)  # or each fma on the host would be a call of the C library
  endif()
  set_source_files_properties(openacc/loops.cpp PROPERTIES COMPILE_OPTIONS "${loop_options}")
  set_target_properties(polykern-openacc PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # clang's tools cannot read them
endif()
# CUB is templates, so nvcc itself builds it. Enabling CUDA as a language would slow every configuration.
if(CUDAToolkit_NVCC_EXECUTABLE)
  set(POLYKERN_CUB_ARCHITECTURE sm_90 CACHE STRING "The oldest GPU that the CUB peer runs on, and the one it is tuned for")
  set(cub_module ${PROJECT_BINARY_DIR}/modules/polykern-cub.so)
  set(cub_object ${CMAKE_CURRENT_BINARY_DIR}/cub.o)
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -arch=${POLYKERN_CUB_ARCHITECTURE})
  # Compiled apart from the link, so that a compiler cache can keep its 44 sorts.
  add_custom_command(OUTPUT ${cub_module}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${nvcc} -std=c++20 -O3 -Xcompiler -fPIC,-fvisibility=hidden
            -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/host/include -I${PROJECT_SOURCE_DIR}/runtime/include
            -c ${CMAKE_CURRENT_SOURCE_DIR}/cub.cu -o ${cub_object}
    COMMAND ${nvcc} -shared ${cub_object} -o ${cub_module}
    DEPENDS cub.cu calls.hpp ${PROJECT_SOURCE_DIR}/host/include/polykern/peer.hpp
    COMMENT "Building the CUB peer" VERBATIM)
  add_custom_target(polykern-cub ALL DEPENDS ${cub_module})
endif()
