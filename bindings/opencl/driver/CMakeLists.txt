# libpolykern-icd.so, the OpenCL driver. It is a client of the shared library, and sees only its public headers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(polykern-icd MODULE ${sources})
polykern_configure(polykern-icd)
polykern_compile_by_folder(polykern-icd)
target_include_directories(polykern-icd SYSTEM PRIVATE ${POLYKERN_OPENCL_INCLUDE_DIR})
target_link_libraries(polykern-icd PRIVATE polykern::polykern fmt::fmt Threads::Threads ZLIB::ZLIB)
# Its threads outlive a loader's dlclose. A listed function with no definition must fail the build, not the load.
target_link_options(polykern-icd PRIVATE LINKER:-z,nodelete $<$<NOT:$<BOOL:${POLYKERN_SANITIZE}>>:LINKER:-z,defs>
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(polykern-icd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} BUILD_RPATH $ORIGIN)
