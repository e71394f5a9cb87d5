target_sources(polykern_internal PRIVATE descriptor.cpp launch.cpp openmp.cpp serial.cpp sort.cpp)
