target_sources(polykern_internal PRIVATE job.cpp palette.cpp serial.cpp vectors.cpp)
target_link_libraries(polykern_internal PUBLIC hwy::hwy)
