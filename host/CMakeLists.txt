add_subdirectory(io)
add_subdirectory(dispatch)
add_subdirectory(bench)
add_subdirectory(workloads)
