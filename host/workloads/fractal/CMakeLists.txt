target_sources(polykern_internal PRIVATE
  bands.cpp descriptor.cpp fractal.cpp launch.cpp openmp.cpp palette.cpp scene.cpp serial.cpp vectors.cpp)
target_link_libraries(polykern_internal PUBLIC hwy::hwy)
