add_subdirectory(io)
add_subdirectory(workloads/fractal)
