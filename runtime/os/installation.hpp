#pragma once

#include <filesystem>
#include <vector>

#include "runtime/os/library.hpp"

// What this system calls the drivers and polykern's own files, and where it keeps them.
namespace polykern::os {

Library open_opencl_loader();

extern const char* const kCudaDriverLibrary;
/// The names and paths under which NVRTC may be installed, in the order to try them.
std::vector<std::string> nvrtc_libraries();
Library open_nvrtc(const std::string& file);

/// Whether the loader finds drivers by .icd files, and so can be shown only some.
extern const bool kLoaderReadsIcdFiles;
/// Where those are, unless the environment says otherwise.
constexpr const char* kOpenClVendorsFolder = "/etc/OpenCL/vendors";
/// NVIDIA's OpenCL driver, which containers get without its .icd file.
constexpr const char* kNvidiaOpenClLibrary = "libnvidia-opencl.so.1";

/// An OpenCL driver in Windows's registry.
struct RegistryDriver {
  std::string library;
  std::string key;
  bool comes_with_device = false;  ///< A graphics driver named it, in a key of its own.
  bool is_enabled = true;
};
std::vector<RegistryDriver> registry_drivers();

/// In the name of every shared library; a version may follow it.
extern const char* const kLibrarySuffix;
extern const char* const kProgramSuffix;
extern const bool kLoadedLibraryCanBeRemoved;
/// Whether its compilers come with AddressSanitizer, as a library to preload.
extern const bool kHasSanitizers;
/// The variable that decides which file a library's bare name means.
extern const char* const kLibraryPathVariable;
/// Between the paths in such a variable.
constexpr char kPathSeparator = std::filesystem::path::preferred_separator == '/' ? ':' : ';';
/// The variable that says where temporary files go.
extern const char* const kTemporaryVariable;

/// Where a module or the worker program was built or installed with this library, or else should have been.
std::filesystem::path installed_file(const std::string& name);
/// An optional part of the library, such as "mpi", opened on demand so that nothing else needs its libraries.
inline Library open_module(const std::string& name) {
  return Library{installed_file("polykern-" + name + kLibrarySuffix).string()};
}

}  // namespace polykern::os
