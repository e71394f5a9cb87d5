target_sources(polykern_internal PRIVATE
  blocks.cpp descriptor.cpp grid.cpp integers.cpp launch.cpp matmul.cpp openmp.cpp serial.cpp trial.cpp verify.cpp)
