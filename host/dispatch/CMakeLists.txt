target_sources(polykern_internal PRIVATE
  call.cpp
  division.cpp
  progress.cpp
  run.cpp
  shared_kernel.cpp
  sources.cpp
  variants.cpp)
