find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(hwy REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
# Charts are saved as PDF only where both are found. Liberation Sans has Helvetica's widths, and from version 2 a
# licence that lets it travel with the library.
find_library(POLYKERN_HPDF_LIBRARY hpdf)
find_path(POLYKERN_HPDF_INCLUDE_DIR hpdf.h)
find_file(POLYKERN_FONT LiberationSans-Regular.ttf PATHS /usr/share/fonts NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATH_SUFFIXES truetype/liberation2 truetype/liberation liberation-sans liberation)
find_path(POLYKERN_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(POLYKERN_CLHPP_INCLUDE_DIR CL/opencl.hpp REQUIRED)
find_path(POLYKERN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
if(POLYKERN_CUDA AND WIN32 AND CMAKE_CROSSCOMPILING)
  # Only its headers are needed, and those are the same for every system.
  find_path(CUDAToolkit_INCLUDE_DIRS nvrtc.h PATHS ${CUDAToolkit_ROOT} /usr/local/cuda PATH_SUFFIXES include
    NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  set(CUDAToolkit_FOUND ${CUDAToolkit_INCLUDE_DIRS})
elseif(POLYKERN_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
