# What was written against release 0.1.0, or by it, keeps working. Nothing in frozen/ is ever edited.
find_package(OpenCL REQUIRED)
set(frozen ${CMAKE_CURRENT_SOURCE_DIR}/frozen)
add_test(NAME release/unedited COMMAND sha256sum --check --strict ${CMAKE_CURRENT_SOURCE_DIR}/frozen.sha256
  WORKING_DIRECTORY ${frozen})

add_executable(polykern-release-program frozen/library.cpp)
add_dependencies(polykern-release-program polykern-command)
polykern_configure(polykern-release-program)
target_compile_options(polykern-release-program PRIVATE -O0)
target_link_libraries(polykern-release-program PRIVATE polykern::polykern OpenCL::OpenCL)
add_test(NAME release/library
  COMMAND polykern-release-program ${CMAKE_CURRENT_BINARY_DIR}/scratch $<TARGET_FILE:polykern-command>)

set(parts flags devices workloads kernels simulator measuring stored)
if(TARGET polykern-mpi)
  list(APPEND parts mpi)
endif()
foreach(part IN LISTS parts)
  add_test(NAME release/${part} COMMAND bash ${frozen}/commands.sh $<TARGET_FILE:polykern-command> ${part})
endforeach()
