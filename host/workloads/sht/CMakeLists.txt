target_sources(polykern_internal PRIVATE
  descriptor.cpp launch.cpp openmp.cpp request.cpp serial.cpp sht.cpp sizes.cpp tables.cpp verify.cpp)
