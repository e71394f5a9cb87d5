add_subdirectory(fractal)
add_subdirectory(matmul)
add_subdirectory(vector)
target_sources(polykern_internal PRIVATE workloads.cpp)
