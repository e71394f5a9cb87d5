target_sources(polykern_internal PRIVATE descriptor.cpp launch.cpp life.cpp openmp.cpp serial.cpp strip.cpp team.cpp verify.cpp)
