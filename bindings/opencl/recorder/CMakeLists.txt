# A driver that stands in for the real ones, for `exec`, `profile` and `capture`. It is loaded into users' programs,
# so it links nothing of polykern's. It shares only headers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(polykern-recorder MODULE ${sources})
polykern_configure(polykern-recorder)
target_include_directories(polykern-recorder PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(polykern-recorder SYSTEM PRIVATE ${POLYKERN_OPENCL_INCLUDE_DIR} ${POLYKERN_XXHASH_INCLUDE_DIR})
target_compile_definitions(polykern-recorder PRIVATE CL_TARGET_OPENCL_VERSION=300 XXH_INLINE_ALL)
target_link_libraries(polykern-recorder PRIVATE nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
# The drivers' dispatch tables point into it, so it must never be unloaded.
target_link_options(polykern-recorder PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(polykern-recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
polykern_compile_by_folder(polykern-recorder)
add_dependencies(polykern-command polykern-recorder)
