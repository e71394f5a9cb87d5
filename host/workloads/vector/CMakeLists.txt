target_sources(polykern_internal PRIVATE vector.cpp launch.cpp openmp.cpp serial.cpp descriptor.cpp)
