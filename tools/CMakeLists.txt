add_executable(polykern-command
  cases.cpp
  commands.cpp
  console.cpp
  invocation.cpp
  main.cpp
  parse.cpp
  results.cpp
  cluster/cluster.cpp
  cluster/life.cpp
  cluster/parts.cpp
  cluster/workloads.cpp
  commands/bench.cpp
  commands/cache.cpp
  commands/devices.cpp
  commands/doctor.cpp
  commands/peak.cpp
  commands/worker.cpp
  doctor/loader.cpp
  doctor/machine.cpp
  commands/compare.cpp
  commands/run.cpp
  kernel/arguments.cpp
  kernel/experiment.cpp
  kernel/judge.cpp
  kernel/kernel_file.cpp
  kernel/piped_inputs.cpp
  kernel/records.cpp
  kernel/serve.cpp
  kernel/trial.cpp
  kernel/values.cpp
  commands/fractal.cpp
  commands/matmul.cpp
  commands/knn.cpp
  commands/sort.cpp
  commands/life.cpp
  commands/report.cpp
  commands/diff.cpp
  commands/study.cpp
  commands/tune.cpp
  commands/sht.cpp
  commands/vector.cpp
  studies/devices.cpp
  studies/launches.cpp
  studies/study.cpp
  studies/transfers.cpp
  tune/journal.cpp
  tune/kernel.cpp
  tune/serve.cpp
  tune/store.cpp
  tune/workload.cpp
  peers/load.cpp)
polykern_configure(polykern-command)
# The command reads flags and prints. The work is in the library, so -O2 would only make the build longer.
target_compile_options(polykern-command PRIVATE $<$<CONFIG:Release>:-O1>)
find_package(CLI11 REQUIRED)
target_link_libraries(polykern-command PRIVATE polykern_internal CLI11::CLI11)
set_target_properties(polykern-command PROPERTIES OUTPUT_NAME polykern RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# An optional part of the command, opened on demand so that nothing else needs its libraries.
function(polykern_module name source)
  add_library(polykern-${name} MODULE ${source})
  polykern_configure(polykern-${name})
  target_include_directories(polykern-${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
  target_link_libraries(polykern-${name} PRIVATE ${ARGN})
  set_target_properties(polykern-${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  add_dependencies(polykern-command polykern-${name})
endfunction()

if(POLYKERN_PEERS)
  add_subdirectory(peers)
endif()

if(POLYKERN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(POLYKERN_MPI AND MPI_CXX_FOUND)
  polykern_module(mpi cluster/mpi.cpp MPI::MPI_CXX)
endif()
