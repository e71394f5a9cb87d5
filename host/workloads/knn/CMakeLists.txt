target_sources(polykern_internal PRIVATE descriptor.cpp exact.cpp knn.cpp launch.cpp openmp.cpp serial.cpp slices.cpp)
