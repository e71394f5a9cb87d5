#pragma once

#include <filesystem>
#include <vector>

#include "runtime/os/library.hpp"

// What this system calls the drivers and polykern's own files, and where it keeps them.
namespace polykern::os {

Library open_opencl_loader();

constexpr const char* kCudaDriverLibrary = "libcuda.so.1";
/// The names and paths under which NVRTC may be installed, in the order to try them.
std::vector<std::string> nvrtc_libraries();

/// Where OpenCL drivers are registered, unless the environment says otherwise.
constexpr const char* kOpenClVendorsFolder = "/etc/OpenCL/vendors";
/// NVIDIA's OpenCL driver, which containers get without its registration.
constexpr const char* kNvidiaOpenClLibrary = "libnvidia-opencl.so.1";

/// In the name of every shared library; a version may follow it.
constexpr const char* kLibrarySuffix = ".so";
/// The variable that decides which file a library's bare name means.
constexpr const char* kLibraryPathVariable = "LD_LIBRARY_PATH";
/// Between the paths in such a variable.
constexpr char kPathSeparator = ':';

/// Where a module or the worker program was built or installed with this library, or else should have been.
std::filesystem::path installed_file(const std::string& name);
/// An optional part of the library, such as "mpi", opened on demand so that nothing else needs its libraries.
inline Library open_module(const std::string& name) {
  return Library{installed_file("polykern-" + name + kLibrarySuffix)};
}

}  // namespace polykern::os
