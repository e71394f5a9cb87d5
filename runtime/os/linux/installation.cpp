#include "runtime/os/installation.hpp"

#include <array>

#include "runtime/os/files.hpp"

namespace polykern::os {

const char* const kCudaDriverLibrary = "libcuda.so.1";
const bool kLoaderReadsIcdFiles = true;
const char* const kLibrarySuffix = ".so";
const char* const kProgramSuffix = "";
const bool kLoadedLibraryCanBeRemoved = true;
const bool kHasSanitizers = true;
const char* const kLibraryPathVariable = "LD_LIBRARY_PATH";
const char* const kTemporaryVariable = "TMPDIR";

Library open_opencl_loader() { return Library{"libOpenCL.so.1", "libOpenCL.so"}; }

std::vector<std::string> nvrtc_libraries() {
  // Every release from 11.2 to 11.8 is libnvrtc.so.11.2.
  const std::array versions{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"};
  std::vector<std::string> names;
  // In a Python environment this library is in polykern/lib, and NVIDIA's wheels are in nvidia/*/lib.
  const std::filesystem::path wheels = (own_binary().parent_path() / "../../nvidia").lexically_normal();
  for (const char* version : versions) {
    for (const std::filesystem::path& wheel : entries_of(wheels)) {
      if (std::error_code ignored; std::filesystem::exists(wheel / "lib" / version, ignored))
        names.push_back(wheel / "lib" / version);
    }
  }
  names.insert(names.end(), versions.begin(), versions.end());
  names.insert(names.end(), {"libnvrtc.so", "/usr/local/cuda/lib64/libnvrtc.so"});
  // Toolkits are installed side by side, and the loader is told of only one.
  const std::vector<std::filesystem::path> folders = entries_of("/usr/local");
  for (const char* version : versions) {
    for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
      if (folder->filename().string().starts_with("cuda-")) names.push_back(*folder / "lib64" / version);
    }
  }
  return names;
}

Library open_nvrtc(const std::string& file) { return Library{file}; }

std::vector<RegistryDriver> registry_drivers() { return {}; }

std::filesystem::path installed_file(const std::string& name) {
  // In a build folder; from lib/x86_64-linux-gnu/; and from lib/ or lib64/.
  std::filesystem::path file;
  for (const char* place : {"modules", "../polykern", "../lib/polykern"}) {
    file = (own_binary().parent_path() / place / name).lexically_normal();
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) break;
  }
  return file;
}

}  // namespace polykern::os
