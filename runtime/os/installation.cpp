#include "runtime/os/installation.hpp"

#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"

namespace polykern::os {

Library open_opencl_loader() { return Library{"libOpenCL.so.1", "libOpenCL.so"}; }

std::vector<std::string> nvrtc_libraries() {
  std::vector<std::string> names{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so",
                                 "/usr/local/cuda/lib64/libnvrtc.so"};
  // Toolkits are installed side by side, and the loader is told of only one.
  const std::vector<std::filesystem::path> folders = entries_of("/usr/local");
  for (const char* version : {"libnvrtc.so.13", "libnvrtc.so.12"}) {
    for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
      if (folder->filename().string().starts_with("cuda-")) names.push_back(*folder / "lib64" / version);
    }
  }
  return names;
}

std::filesystem::path installed_command() {
  const std::filesystem::path folder = own_binary().parent_path();
  // Beside it in a build folder; from lib/, or from lib/x86_64-linux-gnu/, once installed.
  for (const char* place : {"polykern", "../bin/polykern", "../../bin/polykern"}) {
    std::error_code ignored;
    if (folder.is_absolute() && std::filesystem::is_regular_file(folder / place, ignored))
      return folder / place;
  }
  return find_program("polykern");
}

}  // namespace polykern::os
